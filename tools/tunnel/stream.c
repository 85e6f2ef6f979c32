// SPDX-License-Identifier: Apache-2.0
#include "stream.h"

#include <string.h>

#include "note.h"
#include "report.h"

uint8_t *stream_room(struct stream *stream)
{
	memmove(stream->bytes, stream->bytes + stream->start, stream->end - stream->start);
	stream->end -= stream->start;
	stream->start = 0;
	return stream->bytes + stream->end;
}

void stream_add(struct stream *stream, size_t bytes)
{
	stream->end += bytes;
}

enum piece stream_next(struct stream *stream, uint8_t **piece, size_t *bytes)
{
	size_t held = stream->end - stream->start;
	enum piece kind;

	if (held < PACKET_LENGTH_BYTES)
		return PIECE_NONE;
	*piece = stream->bytes + stream->start;
	kind = **piece == REPORT_TYPE ? PIECE_REPORT : **piece == NUMBER_TYPE ? PIECE_NUMBER : PIECE_PACKET;
	*bytes = kind == PIECE_REPORT ? report_length(*piece) : kind == PIECE_NUMBER ? NUMBER_BYTES : packet_length(*piece);
	if (!*bytes)
		return PIECE_CORRUPT;
	if (held < *bytes)
		return PIECE_NONE;
	stream->start += *bytes;
	return kind;
}
