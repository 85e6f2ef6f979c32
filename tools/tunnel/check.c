// SPDX-License-Identifier: Apache-2.0
#include "check.h"

#include <errno.h>
#include <unistd.h>

#include "kernel.h"
#include "links.h"
#include "log.h"
#include "route.h"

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
			      sockets_go_to_agent() ? "agent" : "kernel");
	if ((*settings->congestion_control || !sockets_go_to_agent()) &&
	    !kernel_lists(SYSCTL("ipv4/tcp_available_congestion_control"), control))
		findings_note(findings, "congestion-control", LEVEL_WARNING,
			      "The gateway loads its module, if there is one. See net.ipv4.tcp_available_congestion_control.",
			      "The kernel has not loaded %s.", control);
}

static void check_forwarding(struct findings *findings, const struct config *config, bool ipv6)
{
	bool wanted = false;
	char value[8] = "";

	for (size_t i = 0; i < config->claim_count; i++)
		wanted |= config->claims[i].prefix.ipv6 == ipv6;
	if (!wanted)
		return;
	kernel_read(ipv6 ? SYSCTL("ipv6/conf/all/forwarding") : SYSCTL("ipv4/ip_forward"), value, sizeof(value));
	if (atoi(value))
		findings_note(findings, "forwarding", LEVEL_OK, NULL, "IPv%d is forwarded.", ipv6 ? 6 : 4);
	else
		findings_note(findings, "forwarding", LEVEL_WARNING,
			      ipv6 ? "Run 'sysctl net.ipv6.conf.all.forwarding=1', and put that setting in /etc/sysctl.d." :
				     "Run 'sysctl net.ipv4.ip_forward=1', and put that setting in /etc/sysctl.d.",
			      "IPv%d is not forwarded, so only this host itself can use the tunnel.", ipv6 ? 6 : 4);
}

static void check_links(struct findings *findings, const struct settings *settings)
{
	enum level level = LEVEL_FAULT;
	struct links links;

	links_init(&links, settings);
	links_survey(&links, settings);
	FOR_EACH_LINK(link, &links)
		if (!link->absence)
			level = LEVEL_WARNING;
	FOR_EACH_LINK(link, &links) {
		if (link->absence)
			findings_note(findings, "links", level, "See 'ip address'. The link is used once it works.",
				      "%s cannot be used: %s.", link->view.name, link->absence);
		else
			route_check(findings, &link->address, link->ifindex, &settings->place.address, true);
	}
}

bool check_command(const struct config *config, bool json)
{
	struct findings findings = { .list = json_object_new_array() };
	struct json_object *document = json_object_new_object();

	findings_note(&findings, "configuration", LEVEL_OK, NULL, "This is a %s. Peers: %zu, prefixes: %zu, links: %zu.",
		      config->settings.hub ? "hub" : "terminal", config->peer_count, config->claim_count,
		      config->settings.link_count);
	check_key(&findings, config->settings.key_path);
	check_kernel(&findings, &config->settings);
	check_forwarding(&findings, config, false);
	check_forwarding(&findings, config, true);
	if (config->settings.link_count)
		check_links(&findings, &config->settings);
	json_object_object_add(document, "ok", json_object_new_boolean(findings.worst < LEVEL_FAULT));
	json_object_object_add(document, "findings", findings.list);
	if (json)
		print_json(document);
	else
		findings_print(&findings, true);
	json_object_put(document);
	return findings.worst < LEVEL_FAULT;
}
