// SPDX-License-Identifier: Apache-2.0
#include "check.h"

#include <errno.h>
#include <net/if.h>
#include <unistd.h>

#include "failover.h"
#include "kernel.h"
#include "log.h"
#include "path_manager.h"
#include "route.h"
#include "source_routing.h"
#include "status.h"
#include "status_socket.h"
#include "usage.h"

#define TEXT_BYTES 512

/* Interfaces whose router advertisements the kernel hears only while it does not forward. */
struct listeners {
	char settings[TEXT_BYTES / 2]; /* that keep them listening, as many as fit */
};

static void check_key(struct findings *findings, const char *path)
{
	char text[KEY_TEXT_BYTES];
	struct public_key public_key;
	EVP_PKEY *key;

	if (access(path, R_OK) && errno == EACCES) {
		findings_note(findings, "key", LEVEL_WARNING, "Run the check as root.", "This user may not read the key.");
		return;
	}
	if (key_public(key = key_load(path), &public_key))
		findings_note(findings, "key", LEVEL_OK, NULL, "The public key is %s", key_text(public_key.bytes, text));
	else
		findings_note(findings, "key", LEVEL_FAULT, "Mend the file, or make one with '" PROGRAM " keygen FILE'.", "%s",
			      log_first_error());
	EVP_PKEY_free(key);
}

static void check_kernel(struct findings *findings, const struct settings *settings)
{
	const char *control = *settings->congestion_control ? settings->congestion_control : "bbr";

	if (!kernel_is_at_least(6, 1))
		findings_note(findings, "kernel", LEVEL_FAULT, "Install a newer kernel, and boot it.",
			      "Linux is older than 6.1.");
	if (access("/dev/net/tun", F_OK))
		findings_note(findings, "kernel", LEVEL_FAULT, "Run 'modprobe tun'.", "There is no /dev/net/tun.");
	if (findings_check_mptcp(findings))
		findings_note(findings, "path-manager", LEVEL_OK, NULL, "The %s will manage the subflows.",
			      path_manager_is_agent() ? "agent" : settings->link_count ? "gateway" : "kernel");
	if ((*settings->congestion_control || !path_manager_is_agent()) &&
	    !kernel_lists(SYSCTL("ipv4/tcp_available_congestion_control"), control))
		findings_note(findings, "congestion-control", LEVEL_WARNING,
			      "The gateway loads its module, if there is one. See net.ipv4.tcp_available_congestion_control.",
			      "The kernel has not loaded %s.", control);
}

static int setting(const char *path)
{
	char value[8] = "";

	kernel_read(path, value, sizeof(value));
	return atoi(value);
}

static void add_listener(struct listeners *listeners, const char *interface)
{
	char text[64];

	snprintf(text, sizeof(text), SYSCTL("ipv6/conf/%s/accept_ra"), interface);
	if (setting(text) != 1)
		return;
	snprintf(text, sizeof(text), " net/ipv6/conf/%s/accept_ra=2", interface);
	if (!strstr(listeners->settings, text) && strlen(listeners->settings) + strlen(text) < sizeof(listeners->settings))
		strcat(listeners->settings, text);
}

static void note_advertised(const struct fib_route *route, void *listeners)
{
	char name[IF_NAMESIZE];

	if (route->protocol == RTPROT_RA && if_indextoname(route->ifindex, name))
		add_listener(listeners, name);
}

static void check_forwarding(struct findings *findings, const struct config *config, bool ipv6)
{
	struct listeners listeners = { "" };
	bool wanted = false, on = setting(ipv6 ? SYSCTL("ipv6/conf/all/forwarding") : SYSCTL("ipv4/ip_forward"));
	char remedy[TEXT_BYTES];

	for (size_t i = 0; i < config->claim_count; i++)
		wanted |= config->claims[i].prefix.ipv6 == ipv6;
	for (size_t i = 0; ipv6 && i < config->settings.link_count; i++)
		add_listener(&listeners, config->settings.links[i].name);
	if (ipv6)
		fib_visit_routes(note_advertised, &listeners);
	snprintf(remedy, sizeof(remedy), "Run 'sysctl%s%s', and put the same in /etc/sysctl.d.", listeners.settings,
		 on ? "" : ipv6 ? " net.ipv6.conf.all.forwarding=1" : " net.ipv4.ip_forward=1");
	if (on && *listeners.settings && address_family(&config->settings.place.address) == AF_INET6)
		findings_note(findings, "forwarding", LEVEL_WARNING, remedy,
			      "IPv6 is forwarded, so router advertisements are ignored, and the routes from them are lost.");
	else if (wanted && on)
		findings_note(findings, "forwarding", LEVEL_OK, NULL, "IPv%d is forwarded.", ipv6 ? 6 : 4);
	else if (wanted)
		findings_note(findings, "forwarding", LEVEL_WARNING, remedy,
			      "IPv%d is not forwarded, so only this host itself can use the tunnel.", ipv6 ? 6 : 4);
}

static void check_joins(struct findings *findings, const struct settings *settings)
{
	const char *path, *userspace;

	if (settings->hub && !access(SYSCTL("mptcp/allow_join_initial_addr_port"), F_OK) &&
	    !setting(SYSCTL("mptcp/allow_join_initial_addr_port")))
		findings_note(findings, "joins", LEVEL_WARNING, "Run 'sysctl net.mptcp.allow_join_initial_addr_port=1'.",
			      "The hub asks for no joins to its address. Terminals that heed that use only one link.");
	if (settings->link_count && kernel_path_manager_setting(&path, &userspace) && !path_manager_is_userspace() &&
	    access(path, W_OK) && errno == EROFS)
		findings_note(findings, "joins", LEVEL_FAULT, "Make /proc/sys/net writable, or set net.mptcp.pm_type to 1.",
			      "The terminal cannot choose its connection's path manager, and so uses only one link.");
}

/* Only a gateway that runs knows what its links and its peer really do. */
static void check_running(struct findings *findings, const struct settings *settings)
{
	char name[STATUS_NAME_BYTES];
	bool absent;
	struct json_object *status = status_socket_ask(status_socket_name(settings->device, name), &absent);
	struct json_object *peers = field(status, "peers"), *hub = NULL, *links;

	if (field(status, "reloadError"))
		findings_note(findings, "running", LEVEL_FAULT, "Mend the cause, and reload again.", "The last reload failed: %s",
			      field_text(status, "reloadError"));
	if (field(status, "usageError"))
		findings_note(findings, "quota", LEVEL_FAULT, "Mend the file or its folder. The gateway keeps trying.",
			      "The gateway %s.", field_text(status, "usageError"));
	if (!settings->hub && json_object_is_type(peers, json_type_array))
		hub = json_object_array_get_idx(peers, 0);
	if (hub && !json_object_get_boolean(field(hub, "connected")))
		findings_note(findings, "running", LEVEL_WARNING, "See '" PROGRAM " status'.", "The terminal is not connected.");
	else if (json_object_get_boolean(field(hub, "onBackupHub")))
		findings_note(findings, "running", LEVEL_WARNING, "Once the first hub is mended, restart the terminal.",
			      "The terminal is connected to its backup hub.");
	links = field(hub, "links");
	FOR_EACH_ITEM(i, links) {
		struct json_object *link = json_object_array_get_idx(links, i);

		if (field(link, "reason") && strcmp(field_text(link, "state"), link_state_name(LINK_STANDBY)))
			findings_note(findings, "running", LEVEL_WARNING, "See '" PROGRAM " status'.", "%s is %s: %s",
				      field_text(link, "name"), field_text(link, "state"), field_text(link, "reason"));
	}
	json_object_put(status);
}

static void check_links(struct findings *findings, const struct settings *settings, struct links *links)
{
	enum level level = LEVEL_FAULT;

	links_survey(links, settings, false);
	FOR_EACH_LINK(link, links)
		if (!link->absence || link->absence == link->bar)
			level = LEVEL_WARNING;
	FOR_EACH_LINK(link, links) {
		if (link->absence)
			findings_note(findings, "links", level,
				      link->bar ? "Wait for its renewal, or raise it." :
						  "See 'ip address'. The link is used once it works.",
				      "%s cannot be used: %s.", link->view.name, link->absence);
		else if (link->twinned)
			findings_note(findings, "links", LEVEL_WARNING, "Renumber one modem's network.",
				      "%s has the same address as another link. That needs Linux 6.12, and no strict rp_filter.",
				      link->view.name);
		else
			route_check(findings, &link->address, link->ifindex, &settings->place.address, true);
	}
}

static void check_site(struct findings *findings, const struct config *config)
{
	const struct settings *settings = &config->settings;
	struct prefix metrics = place_prefix(&settings->metrics), loopback;
	char text[PLACE_TEXT_BYTES];

	for (const struct prefix *bypass = settings->bypass; bypass < settings->bypass + settings->bypass_count; bypass++)
		if (!claims_find(config->claims, config->claim_count, bypass))
			findings_note(findings, "bypass", LEVEL_WARNING, "Remove it from 'bypass'.",
				      "%s lies outside the hub's prefixes, and would not enter the tunnel anyway.",
				      prefix_text(bypass, text));
	if (settings->bypass_count)
		findings_note(findings, "bypass", LEVEL_OK, NULL, "Prefixes that leave outside the tunnel, unencrypted: %zu.",
			      settings->bypass_count);
	if (!settings->metrics.port)
		return;
	prefix_parse(metrics.ipv6 ? "::1" : "127.0.0.0/8", &loopback);
	place_text(&settings->metrics, text);
	if (prefix_contains(&loopback, &metrics))
		findings_note(findings, "metrics", LEVEL_OK, NULL, "They are served at http://%s/metrics.", text);
	else
		findings_note(findings, "metrics", LEVEL_WARNING,
			      "Keep the links and strangers from that port with the firewall.",
			      "Anybody who reaches %s can read the metrics.", text);
}

bool check_command(struct config *config, bool json)
{
	struct findings findings = { .list = json_object_new_array() };
	struct json_object *document = json_object_new_object();
	struct links links;

	findings_note(&findings, "configuration", LEVEL_OK, NULL, "This is a %s. Peers: %zu, prefixes: %zu, links: %zu.",
		      config->settings.hub ? "hub" : "terminal", config->peer_count, config->claim_count,
		      config->settings.link_count);
	check_key(&findings, config->settings.key_path);
	check_kernel(&findings, &config->settings);
	links_init(&links, &config->settings);
	usage_check(&findings, &config->settings, &links);
	if (!config->settings.hub)
		config->settings.place = failover_check(&findings, config, &links);
	check_site(&findings, config);
	check_forwarding(&findings, config, false);
	check_forwarding(&findings, config, true);
	if (config->settings.link_count && config->settings.place.port)
		check_links(&findings, &config->settings, &links);
	check_joins(&findings, &config->settings);
	check_running(&findings, &config->settings);
	json_object_object_add(document, "ok", json_object_new_boolean(findings.worst < LEVEL_FAULT));
	json_object_object_add(document, "findings", findings.list);
	if (json)
		print_json(document);
	else
		findings_print(&findings, true);
	json_object_put(document);
	return findings.worst < LEVEL_FAULT;
}
