// SPDX-License-Identifier: Apache-2.0
#include "log.h"

#include <stdarg.h>
#include <stdio.h>

#include "address.h"

#define MESSAGE_BYTES 1024

bool log_verbose;
static char first_error[MESSAGE_BYTES];

bool log_error(const char *format, ...)
{
	char message[MESSAGE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	fprintf(stderr, PROGRAM ": %s\n", message);
	/* It may quote bytes that are no UTF-8, which JSON cannot hold. */
	if (!first_error[0])
		for (size_t i = 0; message[i]; i++)
			first_error[i] = message[i] & 0x80 ? '?' : message[i];
	return false;
}

void log_notice(const char *format, ...)
{
	char message[MESSAGE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	fprintf(stderr, PROGRAM ": %s\n", message);
}

const char *log_first_error(void)
{
	return first_error[0] ? first_error : NULL;
}

void log_forget_error(void)
{
	memset(first_error, 0, sizeof(first_error));
}

static void print_end(const char *label, const struct address *address, __be16 port)
{
	char text[INET6_ADDRSTRLEN];

	fprintf(stderr, address_family(address) == AF_INET ? " %s=%s:%u" : " %s=[%s]:%u", label,
		address_text(address, text), ntohs(port));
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
