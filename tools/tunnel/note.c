// SPDX-License-Identifier: Apache-2.0
#include "note.h"

#include <string.h>

#include "packet.h"
#include "wire.h"

void number_write(uint64_t number, uint8_t bytes[NUMBER_BYTES])
{
	put(&bytes, 1, NUMBER_TYPE);
	put(&bytes, NUMBER_BYTES - 1, number);
}

uint64_t number_read(const uint8_t bytes[NUMBER_BYTES])
{
	bytes++;
	return take(&bytes, NUMBER_BYTES - 1);
}

bool is_numbered_packet(const uint8_t *bytes, size_t length)
{
	return length >= NUMBER_BYTES + PACKET_LENGTH_BYTES && *bytes == NUMBER_TYPE &&
	       packet_length(bytes + NUMBER_BYTES) == length - NUMBER_BYTES;
}

size_t note_write(const struct note *note, uint8_t bytes[MAX_NOTE_BYTES])
{
	put(&bytes, 1, NOTE_TYPE);
	put(&bytes, 1, note->summary.bytes);
	put(&bytes, 2, note->packet_bytes);
	put(&bytes, 2, note->rtt_ms);
	put(&bytes, 4, note->stamp);
	put(&bytes, 4, note->echo);
	put(&bytes, 8, note->summary.newest);
	memcpy(bytes, note->summary.missing, note->summary.bytes);
	return NOTE_HEADER_BYTES + note->summary.bytes;
}

bool note_read(const uint8_t *bytes, size_t length, struct note *note)
{
	if (length < NOTE_HEADER_BYTES || take(&bytes, 1) != NOTE_TYPE)
		return false;
	note->summary.bytes = take(&bytes, 1);
	note->packet_bytes = take(&bytes, 2);
	note->rtt_ms = take(&bytes, 2);
	note->stamp = take(&bytes, 4);
	note->echo = take(&bytes, 4);
	note->summary.newest = take(&bytes, 8);
	if (note->summary.bytes > MAX_SUMMARY_BYTES || length < NOTE_HEADER_BYTES + note->summary.bytes)
		return false;
	memcpy(note->summary.missing, bytes, note->summary.bytes);
	return true;
}
