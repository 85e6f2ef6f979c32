# The lab's link emulator. Everything built goes to $(OUT).
OUT ?= ../../build/lab/bin
CFLAGS ?= -O2 -g

$(OUT)/scmptcp-wires: wires.c lane.c lane.h Makefile
	mkdir -p $(OUT)
	$(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror $(CFLAGS) -o $@ wires.c lane.c
