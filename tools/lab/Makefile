# The lab's link emulator, and the baseline of the tunnel's benchmark. Everything built goes to $(OUT).
OUT ?= ../../build/lab/bin
CFLAGS ?= -O2 -g

all: $(OUT)/scmptcp-wires $(OUT)/scmptcp-splitter

$(OUT)/scmptcp-wires: wires.c lane.c lane.h variation.c variation.h
$(OUT)/scmptcp-splitter: splitter.c

$(OUT)/scmptcp-wires $(OUT)/scmptcp-splitter: Makefile
	mkdir -p $(OUT)
	$(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror $(CFLAGS) -o $@ $(filter %.c,$^)
