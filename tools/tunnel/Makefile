# SPDX-License-Identifier: Apache-2.0
# make [O=DIRECTORY] builds scmptcp-tunnel; make check runs the tests that need no root.
# make install [DESTDIR=DIRECTORY] installs it, with the unit, the manual and the configuration file.

PROGRAM := scmptcp-tunnel
O ?= ../../build/tunnel
include ../../kernel/common/common.mk

PURE := prefix.c packet.c stream.c report.c queue.c meter.c roles.c narrowing.c
PURE += receipts.c note.c realtime.c placement.c
PURE += excess.c quota.c
DAEMON := $(PURE) $(SHARED) main.c daemon.c config.c keys.c loop.c sockets.c channel.c subflows.c session.c device.c \
	peers.c hub.c terminal.c links.c steering.c join.c path_manager.c admission.c routing.c guard.c \
	fence.c modems.c own_mptcp.c status.c control.c check.c wireguard.c
DAEMON += datagram.c association.c lane.c lane_ends.c lane_rules.c lane_status.c sides.c side_links.c
DAEMON += config_checks.c config_keys.c
DAEMON += bypass.c exposition.c failover.c lookup.c metrics.c site_settings.c usage.c usage_file.c
LIBRARIES := -pthread -lcares -lssl -lcrypto -lm $(SHARED_LIBRARIES)
TESTS := $(patsubst test/%.c,$(O)/%,$(wildcard test/*_test.c))

all: $(O)/$(PROGRAM)

$(O)/$(PROGRAM): $(DAEMON:%.c=$(O)/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(O)/%.o: %.c $(HEADERS) | $(O)
	$(CC) $(COMMON) $(CFLAGS) -c -o $@ $<

$(O)/%.checked.o: %.c $(HEADERS) | $(O)
	$(CC) $(COMMON) -O1 -g $(SANITIZERS) -c -o $@ $<

$(O)/%_test: test/%_test.c test/testing.h $(PURE:%.c=$(O)/%.checked.o)
	$(CC) $(COMMON) -Wno-missing-field-initializers -O1 -g $(SANITIZERS) -o $@ $(filter-out %.h,$^) -lm

WRAPPED := accept4 admission_keep device_open epoll_ctl guard_set read session_advance socket_is_plain_tcp socket_listen
$(O)/lane_test: WRAPPED := datagram_dial datagram_send session_advance session_close ticket_export
$(O)/failover_test: WRAPPED := lookup_advance lookup_answers lookup_begin lookup_end
$(O)/daemon_test $(O)/failover_test $(O)/lane_test: $(O)/%: test/%.c test/testing.h $(patsubst %.c,$(O)/%.checked.o,$(filter-out main.c,$(DAEMON)))
	$(CC) $(COMMON) -O1 -g $(SANITIZERS) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $(filter-out %.h,$^) $(LIBRARIES)

check: $(TESTS)
	$(CC) $(COMMON) -fsyntax-only -include test/openssl4.h association.c channel.c keys.c wireguard.c
	set -e; for test in $^; do $$test; done

install: all
	install -D -s -t $(DESTDIR)/usr/sbin $(O)/$(PROGRAM)
	install -D -m 644 -t $(DESTDIR)/lib/systemd/system package/$(PROGRAM).service package/$(PROGRAM)-guard.service
	install -D -m 644 package/NetworkManager.conf $(DESTDIR)/usr/lib/NetworkManager/conf.d/$(PROGRAM).conf
	install -D -m 644 package/sysusers.conf $(DESTDIR)/usr/lib/sysusers.d/$(PROGRAM).conf
	install -D -m 644 -t $(DESTDIR)/usr/share/man/man8 package/$(PROGRAM).8
	test -e $(DESTDIR)/etc/scmptcp/tunnel.conf || install -D -m 644 -t $(DESTDIR)/etc/scmptcp package/tunnel.conf

$(O):
	mkdir -p $@

.PHONY: all check install
.SECONDARY:
.DELETE_ON_ERROR:
