// SPDX-License-Identifier: Apache-2.0
#include "usage.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <pthread.h>
#include <sys/param.h>

#include "clock.h"
#include "kernel.h"
#include "log.h"
#include "netlink.h"
#include "routing.h"
#include "usage_file.h"

/* Flash memory wears, so the file is written only for this part of a quota, or after long. A power cut loses no more. */
#define SAVED_PARTS 1000
#define SHORTEST_SAVE_US (2 * US_PER_S)
#define LONGEST_SAVE_US (900 * US_PER_S)

static const char spent[] = "its quota is used up";
static const char unknown[] = "its quota is in doubt, since the file of its use cannot be read";

static const struct settings *settings; /* NULL unless a link has a quota */
static char path[USAGE_PATH_BYTES], boot[BOOT_ID_BYTES], error[USAGE_ERROR_BYTES];
static struct records records;
static struct record *record_of[MAX_UPLINKS]; /* NULL without a quota, and until the file has been read */
static struct month saved[MAX_UPLINKS];
static bool loaded;
static uint64_t tried_us; /* to read or to write */

/* A disk may take long, and packets must not wait for it. */
static struct {
	bool running, succeeded;
	pthread_t thread;
	struct records records;
	char error[USAGE_ERROR_BYTES];
} saving;

static void set_error(const char *text)
{
	if (*text && strcmp(text, error))
		log_error("%s", text);
	strcpy(error, text);
}

static bool is_configured(const char *name)
{
	for (size_t i = 0; i < settings->link_count; i++)
		if (!strcmp(settings->links[i].name, name))
			return true;
	return false;
}

static struct record *find_or_add(const char *name)
{
	struct record *record = records.all;

	while (record < records.all + records.count && strcmp(record->name, name))
		record++;
	if (record < records.all + records.count)
		return record;
	if (records.count < MAX_RECORDS)
		records.count++;
	else
		while (--record > records.all && is_configured(record->name))
			;
	*record = (struct record){ 0 };
	strcpy(record->name, name);
	return record;
}

static void load(void)
{
	char cause[USAGE_ERROR_BYTES] = "";

	loaded = usage_file_read(path, &records, cause);
	set_error(cause);
	for (size_t i = 0; loaded && i < settings->link_count; i++)
		if (settings->links[i].quota_bytes)
			record_of[i] = find_or_add(settings->links[i].name);
}

void usage_start(const struct settings *given)
{
	for (size_t i = 0; i < given->link_count; i++)
		if (given->links[i].quota_bytes)
			settings = given;
	if (!settings)
		return;
	usage_file_path(settings, path);
	kernel_read("/proc/sys/kernel/random/boot_id", boot, sizeof(boot));
	if (!*boot)
		strcpy(boot, "unknown");
	load();
}

static int read_counter(const struct nlmsghdr *message, void *counter)
{
	const struct nlattr *found = netlink_attributes(message, sizeof(struct if_stats_msg)).of[IFLA_STATS_LINK_64];
	struct rtnl_link_stats64 stats = { 0 };

	if (!found)
		return MNL_CB_ERROR;
	memcpy(&stats, mnl_attr_get_payload(found), MIN(sizeof(stats), mnl_attr_get_payload_len(found)));
	*(uint64_t *)counter = stats.rx_bytes + stats.tx_bytes;
	return MNL_CB_OK;
}

static bool ask_counter(int ifindex, uint64_t *counter)
{
	NETLINK_BUFFER(buffer, NETLINK_REQUEST_BYTES);
	struct nlmsghdr *request = netlink_begin(buffer, RTM_GETSTATS, 0);
	struct if_stats_msg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	*header = (struct if_stats_msg){ .ifindex = ifindex, .filter_mask = IFLA_STATS_FILTER_BIT(IFLA_STATS_LINK_64) };
	return !netlink_route_request(request, read_counter, counter);
}

/* What the interface has carried since the record last saw it. Of the time before the first count nothing is known. */
static uint64_t take_bytes(struct record *record)
{
	int under = routing_interface_under(record->name), ifindex = under ?: (int)if_nametoindex(record->name);
	/* WireGuard's interface outlasts a modem that is reset, and all that it has carried was counted there. */
	bool lost_modem = !under && !strncmp(record->name, WIREGUARD_PREFIX, strlen(WIREGUARD_PREFIX)) &&
			  record->ifindex && ifindex != record->ifindex && !strcmp(record->boot, boot);
	uint64_t counter = 0, bytes;

	if (*record->boot && !ifindex)
		return 0;
	if (ifindex && !ask_counter(ifindex, &counter))
		return 0;
	if (!*record->boot || lost_modem)
		bytes = 0;
	else if (strcmp(record->boot, boot) || ifindex != record->ifindex || counter < record->counter)
		bytes = counter;
	else
		bytes = counter - record->counter;
	strcpy(record->boot, boot);
	record->ifindex = ifindex;
	record->counter = counter;
	return bytes;
}

static bool count(struct links *links, uint64_t now_us)
{
	bool changed = false;

	FOR_EACH_LINK(link, links) {
		const struct link_settings *plan = &settings->links[link - links->all];
		struct record *record = record_of[link - links->all];
		const char *bar = plan->quota_bytes ? unknown : NULL;

		if (record) {
			account_add(&record->account, take_bytes(record), plan->quota_day, time(NULL), 1 + now_us / US_PER_S);
			bar = record->account.present.bytes >= plan->quota_bytes ? spent : NULL;
		}
		changed |= bar != link->bar;
		link->bar = bar;
		link->copies = plan->copies && !bar;
	}
	return changed;
}

static void *save(void *unused __attribute__((unused)))
{
	saving.succeeded = usage_file_write(path, &saving.records, saving.error);
	return NULL;
}

static void end_save(void)
{
	saving.running = false;
	set_error(saving.succeeded ? "" : saving.error);
}

static bool is_worth_saving(uint64_t now_us)
{
	bool worth = *error || !tried_us || now_us - tried_us >= LONGEST_SAVE_US;

	for (size_t i = 0; i < settings->link_count; i++) {
		const struct month *month = record_of[i] ? &record_of[i]->account.present : NULL;
		uint64_t quota = settings->links[i].quota_bytes;

		/* Beyond the quota, more bytes change nothing. */
		worth |= month && (month->start_s != saved[i].start_s ||
				   (saved[i].bytes < quota && month->bytes > MIN(saved[i].bytes + quota / SAVED_PARTS, quota - 1)));
	}
	return worth;
}

static void begin_save(void)
{
	for (size_t i = 0; i < settings->link_count; i++)
		if (record_of[i])
			saved[i] = record_of[i]->account.present;
	saving.records = records;
	if (!(saving.running = !pthread_create(&saving.thread, NULL, save, NULL))) {
		save(NULL);
		end_save();
	}
}

bool usage_advance(struct links *links, uint64_t now_us)
{
	bool may_try = !tried_us || now_us - tried_us >= SHORTEST_SAVE_US, changed;

	if (!settings)
		return false;
	if (!loaded && may_try) {
		load();
		tried_us = loaded ? 0 : now_us;
	}
	changed = count(links, now_us);
	if (saving.running && !pthread_tryjoin_np(saving.thread, NULL))
		end_save();
	if (loaded && !saving.running && may_try && is_worth_saving(now_us)) {
		tried_us = now_us;
		begin_save();
	}
	return changed;
}

void usage_stop(struct links *links)
{
	if (saving.running)
		pthread_join(saving.thread, NULL);
	if (!loaded)
		return;
	count(links, clock_us());
	saving.records = records;
	save(NULL);
	end_save();
}

const char *usage_error(void)
{
	return error;
}

void usage_describe(const struct links *links, const struct link *link, struct json_object *description)
{
	const struct link_settings *plan = settings ? &settings->links[link - links->all] : NULL;
	const struct record *record = record_of[link - links->all];
	struct json_object *quota = plan && plan->quota_bytes ? json_object_new_object() : NULL;
	char renewal[32] = "";

	json_object_object_add(description, "metered", json_object_new_boolean(link->metered));
	json_object_object_add(description, "quota", quota);
	if (!quota)
		return;
	if (record && record->account.present.start_s) {
		time_t renewal_s = quota_renewal_s(plan->quota_day, record->account.present.start_s);

		strftime(renewal, sizeof(renewal), "%F", gmtime_r(&renewal_s, &(struct tm){ 0 }));
	}
	add_number(quota, "bytes", plan->quota_bytes);
	json_object_object_add(quota, "usedBytes", record ? json_object_new_uint64(record->account.present.bytes) : NULL);
	add_text(quota, "renews", renewal);
}

void usage_print(struct json_object *description)
{
	struct json_object *quota = field(description, "quota");
	double bytes = json_object_get_double(field(quota, "bytes")), used = json_object_get_double(field(quota, "usedBytes"));
	double unit = bytes < 1e9 ? 1e6 : 1e9;

	if (!field(quota, "usedBytes"))
		return;
	printf("\n    %.2f of %.2f %s used (%.0f%%)", used / unit, bytes / unit, unit < 1e9 ? "MB" : "GB", 100 * used / bytes);
	if (field(quota, "renews"))
		print_plain(", renews on ", field_text(quota, "renews"));
}

void usage_check(struct findings *findings, const struct settings *given, struct links *links)
{
	char cause[USAGE_ERROR_BYTES];

	for (size_t i = 0; i < given->link_count; i++) {
		if (!given->links[i].quota_bytes || usage_file_read(usage_file_path(given, path), &records, cause))
			continue;
		findings_note(findings, "quota", strstr(cause, strerror(EACCES)) ? LEVEL_WARNING : LEVEL_FAULT,
			      "Run the check as root. If that fails too, restore the file, or remove it to count from nothing.",
			      "Links with a quota are not used if the gateway too %s.", cause);
		return;
	}
	usage_start(given);
	if (!loaded)
		return;
	count(links, clock_us());
	FOR_EACH_LINK(link, links)
		if (record_of[link - links->all])
			findings_note(findings, "quota", LEVEL_OK, NULL, "%s has used %.1f of %.1f MB.", link->view.name,
				      record_of[link - links->all]->account.present.bytes / 1e6,
				      given->links[link - links->all].quota_bytes / 1e6);
}
