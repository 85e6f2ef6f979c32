# SPDX-License-Identifier: Apache-2.0
# What the agent and the tunnel gateway share. Set PROGRAM before including it.

VERSION := 0.1.0
SHARED_DIR := $(dir $(lastword $(MAKEFILE_LIST)))
SHARED := $(notdir $(wildcard $(SHARED_DIR)*.c))
HEADERS := $(wildcard *.h $(SHARED_DIR)*.h)
SHARED_LIBRARIES := -lcap -linih -ljson-c -lmnl -lsystemd
vpath %.c $(SHARED_DIR)

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
LDFLAGS ?= -Wl,-z,relro,-z,now
WARNINGS := -Wall -Wextra -Werror
COMMON := -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Wshadow -iquote . -iquote $(SHARED_DIR) \
	-DVERSION='"$(VERSION)"' -DPROGRAM='"$(PROGRAM)"'
SANITIZERS ?= $(if $(wildcard $(shell $(CC) -print-file-name=libasan.so)),\
	-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
