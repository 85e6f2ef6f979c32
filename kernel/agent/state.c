// SPDX-License-Identifier: Apache-2.0
#include "state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel.h"
#include "log.h"

#define MAGIC "scmptcp-agent 2"
#define MAGIC_0_1_0 "scmptcp-agent 1" /* its changes end before tcx_ids */
#define BOOT_ID_BYTES 40
#define SLOTS_PER_STEP 16

/* The file is this header, whose layout is fixed, and then slots of equal size with one connection each. */
struct header {
	char magic[sizeof(MAGIC)];
	char boot_id[BOOT_ID_BYTES];
	struct changes changes;
	uint32_t layout; /* of the rest: the Makefile's checksum of the files that define it */
	uint32_t slot_bytes;
	uint32_t map_ids[MAX_KEPT_MAPS];
};
_Static_assert(sizeof(struct header) % _Alignof(struct connection) == 0, "the slots must be aligned");

struct store {
	struct header *header;
	size_t slot_count;
};

static struct header no_header;
static struct store store = { &no_header, 0 };
static int directory_fd = -1, file_fd = -1;
static char file_name[32];
static bool inherited, ignored, on_file;
static uint16_t free_slots[MAX_CONNECTIONS];
static size_t free_count;

static struct connection *slot(const struct store *in, size_t index)
{
	return (struct connection *)((char *)(in->header + 1) + index * in->header->slot_bytes);
}

/* Checks whatever is used as an index. */
static bool is_sound(const struct connection *connection, size_t slot_bytes)
{
	if (connection->limit < 1 || connection->limit > MAX_PATH_ID || connection_bytes(connection->limit) > slot_bytes ||
	    connection->local_count < 1 || connection->local_count > MAX_ADDRESSES || connection->relay.count > RELAY_QUEUE)
		return false;
	for (int i = 0; i < subflow_capacity(connection); i++)
		if (connection->subflows[i].state > SUBFLOW_CLOSING || connection->subflows[i].lease.path_id > MAX_PATH_ID)
			return false;
	return true;
}

static bool is_ours_alone(int fd, mode_t forbidden, struct stat *status)
{
	if (fstat(fd, status))
		return false;
	errno = EPERM;
	return status->st_uid == geteuid() && !(status->st_mode & forbidden);
}

/* 0 if the kernel is too old to have one. */
static uint64_t namespace_cookie(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	uint64_t cookie = 0;

	getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &(socklen_t){ sizeof(cookie) });
	close(fd);
	return cookie;
}

/* Many namespaces may share the directory. A namespace's cookie, unlike its inode number, is never used again. */
static bool open_directory(const char *directory)
{
	uint64_t cookie = namespace_cookie();
	struct stat status;

	snprintf(file_name, sizeof(file_name), "net-%llu", (unsigned long long)cookie);
	if (!cookie || (mkdir(directory, 0700) && errno != EEXIST))
		return false;
	directory_fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return directory_fd >= 0 && is_ours_alone(directory_fd, S_IWGRP | S_IWOTH, &status);
}

static bool is_current(const struct header *header)
{
	return !memcmp(header->magic, MAGIC, sizeof(MAGIC));
}

/* Returns the mapped size, or 0 if there is nothing to inherit. */
static size_t map_old(struct store *old, const char *directory, const char *boot_id)
{
	int fd = openat(directory_fd, file_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct header *header = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return 0;
	if (is_ours_alone(fd, S_IRWXG | S_IRWXO, &status) && status.st_size >= (off_t)offsetof(struct header, changes.tcx_ids))
		header = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (header == MAP_FAILED || (is_current(header) ? status.st_size < (off_t)sizeof(*header) :
							  memcmp(header->magic, MAGIC_0_1_0, sizeof(MAGIC)) != 0)) {
		ignored = true;
		log_error("ignoring %s/%s: it is damaged, or not this user's alone", directory, file_name);
	} else if (!memcmp(header->boot_id, boot_id, BOOT_ID_BYTES)) {
		inherited = is_current(header) && header->layout == STATE_LAYOUT && header->slot_bytes >= connection_bytes(1) &&
			    header->slot_bytes % _Alignof(struct connection) == 0;
		*old = (struct store){ header, inherited ? (status.st_size - sizeof(*header)) / header->slot_bytes : 0 };
		if (!inherited)
			log_error("the last agent was of another version, so its connections' records are dropped");
		return status.st_size;
	}
	if (header != MAP_FAILED)
		munmap(header, status.st_size);
	return 0;
}

/* The room is claimed before it is touched, since a full file system would otherwise end us with SIGBUS. */
static bool map_new(size_t slot_bytes)
{
	size_t most_bytes = sizeof(struct header) + MAX_CONNECTIONS * slot_bytes;
	void *mapped;

	if (file_fd < 0 || (errno = posix_fallocate(file_fd, 0, sizeof(struct header))) ||
	    (mapped = mmap(NULL, most_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_fd, 0)) == MAP_FAILED)
		return false;
	madvise(mapped, most_bytes, MADV_DONTDUMP);
	store.header = mapped;
	*store.header = (struct header){ .magic = MAGIC, .layout = STATE_LAYOUT, .slot_bytes = slot_bytes };
	return true;
}

static void copy(const struct store *old)
{
	struct changes *changes = &store.header->changes;

	memcpy(changes, &old->header->changes, is_current(old->header) ? sizeof(*changes) : offsetof(struct changes, tcx_ids));
	for (struct changed_sysctl *each = changes->sysctls; each < changes->sysctls + MAX_CHANGED_SYSCTLS; each++) {
		each->path[sizeof(each->path) - 1] = each->old_value[SYSCTL_BYTES - 1] = '\0';
		if (strncmp(each->path, SYSCTL(""), strlen(SYSCTL(""))) || strchr(each->path, '.'))
			each->path[0] = '\0';
	}
	if (inherited)
		memcpy(store.header->map_ids, old->header->map_ids, sizeof(old->header->map_ids));
	for (size_t i = 0; i < old->slot_count; i++) {
		struct connection *to;

		if (is_sound(slot(old, i), old->header->slot_bytes) && (to = state_allocate()))
			memcpy(to, slot(old, i), connection_bytes(slot(old, i)->limit));
	}
}

/* The old file is copied and then replaced, so that a kill in between loses nothing, and the slots can change size. */
bool state_open(const char *directory, int limit, bool must_read)
{
	char boot_id[BOOT_ID_BYTES] = "", draft[sizeof(file_name) + 4] = "";
	struct store old = { &no_header, 0 };
	size_t old_bytes = 0;

	kernel_read("/proc/sys/kernel/random/boot_id", boot_id, sizeof(boot_id));
	if (open_directory(directory)) {
		old_bytes = map_old(&old, directory, boot_id);
		if (must_read && ignored)
			return false;
		snprintf(draft, sizeof(draft), "%s.new", file_name);
		unlinkat(directory_fd, draft, 0);
		file_fd = openat(directory_fd, draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	} else if (must_read && directory_fd >= 0) {
		return log_error("cannot use %s: it must belong to this user, and no other may write to it", directory);
	}
	/* A connection keeps the limit that its SYN announced. */
	for (size_t i = 0; i < old.slot_count; i++)
		if (is_sound(slot(&old, i), old.header->slot_bytes) && slot(&old, i)->limit > limit)
			limit = slot(&old, i)->limit;
	if (!(on_file = map_new(connection_bytes(limit)))) {
		log_error("cannot keep state in %s, which must belong to this user: %m. If this agent is killed, the next "
			  "cannot take over", directory);
		if (file_fd >= 0) {
			close(file_fd);
			unlinkat(directory_fd, draft, 0);
		}
		file_fd = memfd_create("scmptcp-agent", MFD_CLOEXEC);
		if (!map_new(connection_bytes(limit)))
			return log_error("cannot allocate the table of connections: %m");
	}
	memcpy(store.header->boot_id, boot_id, sizeof(boot_id));
	copy(&old);
	if (old_bytes)
		munmap(old.header, old_bytes);
	return !on_file || !renameat(directory_fd, draft, directory_fd, file_name) ||
	       log_error("cannot replace %s/%s: %m", directory, file_name);
}

bool state_outlives_us(void)
{
	return on_file;
}

void state_remove(void)
{
	if (on_file)
		unlinkat(directory_fd, file_name, 0);
}

struct changes *state_changes(void)
{
	return &store.header->changes;
}

uint32_t *state_map_ids(void)
{
	return store.header->map_ids;
}

void state_each_connection(void (*visit)(struct connection *connection))
{
	for (size_t i = 0; i < store.slot_count; i++)
		if (slot(&store, i)->limit)
			visit(slot(&store, i));
}

struct connection *state_allocate(void)
{
	size_t slot_bytes = store.header->slot_bytes;

	if (!free_count) {
		if (store.slot_count == MAX_CONNECTIONS ||
		    posix_fallocate(file_fd, sizeof(struct header) + store.slot_count * slot_bytes, SLOTS_PER_STEP * slot_bytes))
			return NULL;
		store.slot_count += SLOTS_PER_STEP;
		for (; free_count < SLOTS_PER_STEP; free_count++)
			free_slots[free_count] = store.slot_count - 1 - free_count;
	}
	return slot(&store, free_slots[--free_count]);
}

void state_release(struct connection *connection)
{
	*(volatile uint8_t *)&connection->limit = 0;
	explicit_bzero(connection, store.header->slot_bytes);
	free_slots[free_count++] = ((char *)connection - (char *)slot(&store, 0)) / store.header->slot_bytes;
}
