// SPDX-License-Identifier: Apache-2.0
#include "log.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <stdio.h>

#include "address.h"

bool log_verbose;

bool log_error(const char *format, ...)
{
	va_list arguments;

	fputs("scmptcp-agent: ", stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	return false;
}

static void print_end(const char *label, const struct address *address, __be16 port)
{
	int family = address_family(address);
	char text[INET6_ADDRSTRLEN];

	inet_ntop(family, &address->words[family == AF_INET ? 3 : 0], text, sizeof(text));
	fprintf(stderr, family == AF_INET ? " %s=%s:%u" : " %s=[%s]:%u", label, text, ntohs(port));
}

void log_step(__u32 token, const struct tuple *tuple, const char *format, ...)
{
	va_list arguments;

	if (!log_verbose)
		return;
	fprintf(stderr, "%08x ", token);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	if (tuple) {
		print_end("local", &tuple->local, tuple->local_port);
		print_end("remote", &tuple->remote, tuple->remote_port);
	}
	fputc('\n', stderr);
}
