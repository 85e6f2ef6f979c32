# SPDX-License-Identifier: Apache-2.0
# make [O=DIRECTORY] builds scmptcp-agent and its library; make check runs the tests that need no root.
# make install [DESTDIR=DIRECTORY] installs both, with the unit, the manual and the configuration file.

PROGRAM := scmptcp-agent
O ?= ../../build/agent
CLANG ?= clang
# Debian keeps bpftool in /usr/sbin, which is not on an ordinary user's PATH.
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin" command -v bpftool || echo bpftool)
include ../common/common.mk

POLICY := policy.c plan.c obey.c addresses.c announce.c relay.c watch.c repair.c rounds.c spread.c subflows.c scope.c \
	seal.c inbox.c counters.c
DAEMON := $(POLICY) $(SHARED) main.c agent.c linux.c signed.c table.c filters.c pm.c host.c links.c arguments.c \
	network.c tcx.c classifier.c attachments.c endpoints.c health.c config.c state.c audit.c services.c \
	status.c report.c backups.c check.c check_health.c check_managers.c check_network.c

all: $(O)/scmptcp-agent $(O)/libscmptcp-preload.so

$(O)/scmptcp-agent: $(DAEMON:%.c=$(O)/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lbpf -lnettle $(SHARED_LIBRARIES)

# Without CFLAGS, whose sanitizers would not load into an ordinary program.
$(O)/libscmptcp-preload.so: preload.c | $(O)
	$(CC) $(COMMON) -O2 -fPIC -shared -Wl,-z,relro,-z,now -o $@ $<

$(O)/%.o: %.c $(HEADERS) | $(O)
	$(CC) $(COMMON) $(CFLAGS) -isystem $(O) -c -o $@ $<

# An agent takes over connections and maps only from one that was built from the same definitions of them.
LAYOUT := connection.h seal.h wire.h ../common/tuple.h ack.bpf.h syn.bpf.h
$(O)/state.o: COMMON += -DSTATE_LAYOUT=$(firstword $(shell cat $(LAYOUT) | cksum))u

$(O)/filters.o: $(O)/options.skel.h

# The BPF target has no asm/ headers of its own, so it borrows the host's.
$(O)/options.bpf.o: options.bpf.c $(wildcard *.bpf.h) wire.h ../common/tuple.h | $(O)
	$(CLANG) -target bpf -O2 -g $(WARNINGS) -I../common -idirafter /usr/include/$(shell $(CC) -print-multiarch) -c -o $@ $<

# Linking drops the DWARF sections, which would otherwise be embedded in the daemon.
$(O)/options.skel.h: $(O)/options.bpf.o
	$(BPFTOOL) gen object $(O)/options.linked.o $<
	$(BPFTOOL) gen skeleton $(O)/options.linked.o name options > $@

$(O)/checked_policy.o: test/fake_kernel.c test/fake_events.c $(POLICY) $(HEADERS) $(wildcard test/*.h) | $(O)
	$(CC) $(COMMON) -O1 -g $(SANITIZERS) -r -nostdlib -o $@ $(filter %.c,$^)

$(O)/%_test: test/%_test.c $(O)/checked_policy.o
	$(CC) $(COMMON) -O1 -g $(SANITIZERS) -o $@ $^ -lnettle

check: $(O)/examples_test $(O)/links_test $(O)/properties_test
	$(O)/links_test
	$(O)/examples_test
	$(O)/properties_test

install: all
	install -D -s -t $(DESTDIR)/usr/sbin $(O)/scmptcp-agent $(O)/scmptcp-lia
	install -D -s -m 644 -t $(DESTDIR)/usr/lib/scmptcp $(O)/libscmptcp-preload.so
	install -D -m 644 -t $(DESTDIR)/lib/systemd/system package/scmptcp-agent.service
	install -D -t $(DESTDIR)/lib/systemd/system-generators package/scmptcp-agent-generator
	install -D -m 644 package/sysusers.conf $(DESTDIR)/usr/lib/sysusers.d/scmptcp-agent.conf
	install -D -m 644 -t $(DESTDIR)/usr/share/man/man8 package/scmptcp-agent.8 package/scmptcp-lia.8
	test -e $(DESTDIR)/etc/scmptcp/agent.conf || install -D -m 644 -t $(DESTDIR)/etc/scmptcp package/agent.conf

include lia.mk

$(O):
	mkdir -p $@

.PHONY: all check install
.DELETE_ON_ERROR:
