// SPDX-License-Identifier: Apache-2.0
#include "wireguard.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log.h"
#include "route.h"
#include "routing.h"

#define MAX_NAME_BYTES (LINK_NAME_BYTES - (int)sizeof(WIREGUARD_PREFIX))
#define HOST_BITS 4 /* for the hub and the links */
#define FIRST_TABLE 7400
#define LEAST_IPV6_MTU 1280
#define OVERHEAD_BYTES(ipv6) ((ipv6 ? 40 : 20) + 8 + 32) /* IP, UDP and WireGuard */
#define KEEPALIVE_S 25
#define RULE_BYTES 128

struct side {
	char interface[LINK_NAME_BYTES], file[PATH_MAX], address[PREFIX_TEXT_BYTES];
	char private_key[KEY_TEXT_BYTES], public_key[KEY_TEXT_BYTES];
	int mtu;
	bool written;
	/* Of a terminal's. */
	const struct link *link;
	struct route route;
	int number; /* of its routing table and its mark */
};

struct job {
	const struct wireguard_plan *plan;
	const struct settings *settings;
	char hub_address[INET6_ADDRSTRLEN];
	size_t count;
	struct side sides[1 + MAX_UPLINKS]; /* the hub's first */
};

static bool is_chosen(const struct wireguard_plan *plan, const char *link)
{
	for (size_t i = 0; i < plan->link_count; i++)
		if (!strcmp(plan->links[i], link))
			return true;
	return !plan->link_count;
}

static bool has_link(const struct settings *settings, const char *name)
{
	for (size_t i = 0; i < settings->link_count; i++)
		if (!strcmp(settings->links[i].name, name))
			return true;
	return false;
}

bool wireguard_plan_fits(const struct wireguard_plan *plan, const struct settings *settings)
{
	struct prefix hub = place_prefix(&settings->place), network = prefix_network(&plan->network);

	if (!settings->link_count)
		return log_error("the configuration names no links: run this on a terminal that has some");
	if (!settings->place.port)
		return log_error("WireGuard's files hold the hub's address: write that as the endpoint, and not its name");
	for (size_t i = 0; i < plan->link_count; i++)
		if (!has_link(settings, plan->links[i]))
			return log_error("'%s' is not one of the configuration's links", plan->links[i]);
	if (!config_is_name(plan->name) || strlen(plan->name) > MAX_NAME_BYTES)
		return log_error("--name must have up to %d letters, digits and _-., not '%s'", MAX_NAME_BYTES, plan->name);
	if (network.ipv6 != hub.ipv6 || network.bits > hub.bits - HOST_BITS || !prefix_equal(&network, &plan->network) ||
	    prefix_contains(&network, &hub))
		return log_error("--network must be an IPv%d prefix, as the endpoint is, of /%d or shorter, that does not contain it",
				 hub.ipv6 ? 6 : 4, hub.bits - HOST_BITS);
	return true;
}

static bool make_keys(struct side *side)
{
	EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "X25519");
	uint8_t private_key[KEY_BYTES], public_key[KEY_BYTES];
	bool made = key && EVP_PKEY_get_raw_private_key(key, private_key, &(size_t){ KEY_BYTES }) &&
		    EVP_PKEY_get_raw_public_key(key, public_key, &(size_t){ KEY_BYTES });

	EVP_PKEY_free(key);
	return made ? key_text(private_key, side->private_key) && key_text(public_key, side->public_key) :
		      log_error("cannot make a key");
}

static bool add_side(struct job *job, const char *name, int number)
{
	struct side *side = &job->sides[job->count++];
	struct prefix address = prefix_of_address(job->plan->network.ipv6, job->plan->network.bytes);
	char interface[LINK_NAME_BYTES];

	address.bytes[address.bits / 8 - 1] += number;
	prefix_text(&address, side->address);
	snprintf(interface, sizeof(interface), WIREGUARD_PREFIX "%.*s", MAX_NAME_BYTES, wireguard_suffix(name));
	strcpy(side->interface, interface);
	for (const struct side *other = job->sides; other < side; other++)
		if (!strcmp(other->interface, side->interface))
			return log_error("two interfaces would be named %s: choose another --name", side->interface);
	if (snprintf(side->file, sizeof(side->file), "%s/%s.conf", job->plan->folder, interface) >= PATH_MAX)
		return log_error("the path of --output is too long");
	return make_keys(side);
}

static int mtu_of(const char *interface)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { 0 };

	strcpy(request.ifr_name, interface);
	ioctl(fd, SIOCGIFMTU, &request);
	close(fd);
	return request.ifr_mtu;
}

static bool add_link(struct job *job, const struct link *link, int position)
{
	struct side *side = &job->sides[job->count], *hub = job->sides;

	if (link->absence)
		return log_error("link %s: %s, so its route and MTU are unknown", link->view.name, link->absence);
	if (!add_side(job, link->view.name, 2 + position))
		return false;
	if (!route_find(&link->address, &job->settings->place.address, link->ifindex, &side->route) &&
	    !source_routing_needs_no_router(link->ifindex))
		return log_error("link %s has no route to the hub", link->view.name);
	/* The link's own table follows changes of its address and router, as a copy of its route would not. */
	if (!link->routed || !route_find(&link->address, &job->settings->place.address, 0, &side->route) ||
	    side->route.table == RT_TABLE_MAIN || source_routing_has_table(side->route.table))
		side->route.table = routing_table_under(position);
	side->link = link;
	side->number = FIRST_TABLE + position;
	side->mtu = mtu_of(link->view.name) - OVERHEAD_BYTES(job->plan->network.ipv6);
	/* Below that, Linux takes IPv6 off the interface. WireGuard's own packets are fragmented instead. */
	if (job->plan->network.ipv6 && side->mtu < LEAST_IPV6_MTU)
		side->mtu = LEAST_IPV6_MTU;
	hub->mtu = hub->mtu && hub->mtu < side->mtu ? hub->mtu : side->mtu;
	return true;
}

/* The hub answers from the address that a subflow was sent to, so its interface needs none. */
static void print_hub(const struct job *job, FILE *file)
{
	fprintf(file, "# The hub's end of the WireGuard tunnels of terminal %s.\n", job->plan->name);
	fprintf(file, "[Interface]\nPrivateKey = %s\nListenPort = %d\nMTU = %d\n", job->sides->private_key, job->plan->port,
		job->sides->mtu);
	for (const struct side *side = job->sides + 1; side < job->sides + job->count; side++)
		fprintf(file, "\n# %s\n[Peer]\nPublicKey = %s\nAllowedIPs = %s\n", side->link->view.name, side->public_key,
			side->address);
}

/* Before the interface is up, or its first packet would take another link, and the hub would answer there. */
static void print_rule(const struct job *job, FILE *file, const char *format, ...)
{
	const char *ip = job->plan->network.ipv6 ? "ip -6" : "ip";
	char rule[RULE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(rule, sizeof(rule), format, arguments);
	va_end(arguments);
	fprintf(file, "PreUp = %s rule add %s\nPostDown = %s rule del %s\n", ip, rule, ip, rule);
}

static void print_link(const struct job *job, const struct side *side, FILE *file)
{
	struct place endpoint = { job->settings->place.address, job->plan->port };
	const char *name = side->link->view.name;
	char text[PLACE_TEXT_BYTES];

	fprintf(file, "# WireGuard under the link %s. In the gateway's configuration, name %s in its place.\n", name,
		side->interface);
	fprintf(file, "[Interface]\nPrivateKey = %s\nAddress = %s\nMTU = %d\n", side->private_key, side->address, side->mtu);
	fprintf(file, "\n# Only the gateway's subflows on this interface enter it.\nTable = %d\n", side->number);
	print_rule(job, file, "from %s table %d", side->address, side->number);
	print_rule(job, file, "oif %%i table %d", side->number);
	fprintf(file, "\n# Its own packets leave by the routing table of %s, or not at all.\nFwMark = %d\n", name,
		side->number);
	print_rule(job, file, "fwmark %d unreachable", side->number);
	print_rule(job, file, "fwmark %d table %u", side->number, side->route.table);
	fprintf(file, "\n[Peer]\nPublicKey = %s\nEndpoint = %s\nAllowedIPs = %s\nPersistentKeepalive = %d\n",
		job->sides->public_key, place_text(&endpoint, text), job->hub_address, KEEPALIVE_S);
}

static bool write_file(const struct job *job, struct side *side)
{
	int fd = open(side->file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		return log_error("%s: cannot make the file: %m", side->file);
	side->written = true;
	if (side->link)
		print_link(job, side, file);
	else
		print_hub(job, file);
	return !fclose(file) || log_error("%s: cannot write the file: %m", side->file);
}

/* All or none, since each holds a key of the others. */
static bool write_files(struct job *job)
{
	bool well = !mkdir(job->plan->folder, 0700) || errno == EEXIST ||
		log_error("%s: cannot make the folder: %m", job->plan->folder);

	for (size_t i = 0; well && i < job->count; i++)
		well = write_file(job, &job->sides[i]);
	for (size_t i = 0; !well && i < job->count; i++)
		if (job->sides[i].written)
			unlink(job->sides[i].file);
	return well;
}

static struct json_object *describe(const struct side *side)
{
	struct json_object *description = json_object_new_object();

	if (side->link) {
		add_text(description, "name", side->link->view.name);
		add_text(description, "address", side->address);
	}
	add_text(description, "interface", side->interface);
	add_text(description, "file", side->file);
	add_number(description, "mtu", side->mtu);
	return description;
}

static void print_result(const struct job *job, bool json)
{
	struct json_object *document = json_object_new_object(), *links;

	add_number(add_part(document, "hub", describe(job->sides)), "port", job->plan->port);
	links = add_part(document, "links", json_object_new_array());
	for (const struct side *side = job->sides + 1; side < job->sides + job->count; side++) {
		json_object_array_add(links, describe(side));
		if (!json)
			printf("Here, run 'wg-quick up %s', and name the link %s instead of %s.\n", side->file, side->interface,
			       side->link->view.name);
	}
	if (json)
		print_json(document);
	else
		printf("Move %s to the hub, run 'wg-quick up' on it there, and open UDP port %d.\n", job->sides->file,
		       job->plan->port);
	json_object_put(document);
}

bool wireguard_command(const struct wireguard_plan *plan, const struct settings *settings, bool json)
{
	struct job job = { .plan = plan, .settings = settings };
	struct links links;

	address_text(&settings->place.address, job.hub_address);
	links_init(&links, settings);
	links_survey(&links, settings, false);
	if (!add_side(&job, plan->name, 1))
		return false;
	FOR_EACH_LINK(link, &links)
		if (is_chosen(plan, link->view.name) && !add_link(&job, link, link - links.all))
			return false;
	if (!write_files(&job))
		return false;
	print_result(&job, json);
	return true;
}
