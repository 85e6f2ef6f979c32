// SPDX-License-Identifier: Apache-2.0
#include "inbox.h"

#include "counters.h"

static void drop_oldest(struct inbox *inbox)
{
	counters.commands_expired += !inbox->held[inbox->first].taken;
	inbox->count--;
	inbox->first = inbox->count ? (inbox->first + 1) % INBOX_CAPACITY : 0;
}

bool inbox_take(struct inbox *inbox, const struct tuple *tuple, uint8_t *command, uint64_t now_ms)
{
	while (inbox->count && (inbox->held[inbox->first].taken || inbox->held[inbox->first].expiry_ms <= now_ms))
		drop_oldest(inbox);
	for (unsigned int i = 0; i < inbox->count; i++) {
		struct held_command *held = &inbox->held[(inbox->first + i) % INBOX_CAPACITY];

		if (!held->taken && same_tuple(&held->tuple, tuple)) {
			held->taken = true;
			*command = held->command;
			return true;
		}
	}
	return false;
}

void inbox_put(struct inbox *inbox, const struct tuple *tuple, uint8_t command, uint64_t now_ms)
{
	uint8_t stale;

	counters.commands_expired += inbox_take(inbox, tuple, &stale, now_ms);
	if (inbox->count == INBOX_CAPACITY)
		drop_oldest(inbox);
	inbox->held[(inbox->first + inbox->count++) % INBOX_CAPACITY] =
		(struct held_command){ .tuple = *tuple, .command = command, .expiry_ms = now_ms + INBOX_LIFETIME_MS };
}
