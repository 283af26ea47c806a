/*
 * framer.c
 *		Cuts a forward-only stream of bytes into records.
 *
 * The framer keeps a buffer of the stream. measure() looks at the next piece in it, which is a
 * record, a segment of one or a BDW, and says how long that is or how many more bytes it needs to
 * tell. take() then moves past it. Fixed records and IBM's own RDWs have quicker loops of their
 * own.
 *
 * Records are handed out in place, so the buffer may only move while the batch is empty. The last
 * trailer_bytes of the buffer are held back, since they may turn out to be the end of the stream.
 */
#include <assert.h>
#include <string.h>

#include "core/frame/framer.h"

#define PEEK_SIZE ((size_t) 128 * 1024)

/* Each RDW is found from the one before, so the walk waits for any that is not in the cache. */
#define PREFETCH_DISTANCE 1024

typedef enum Segment
{
	SEGMENT_WHOLE,
	SEGMENT_FIRST,
	SEGMENT_LAST,
	SEGMENT_MIDDLE,
} Segment;

_Static_assert(SEGMENT_FIRST == 1 && SEGMENT_LAST == 2 && SEGMENT_MIDDLE == 3,
			   "these are the values of an RDW's third byte");

/* What comes next in the stream: a record or one segment of one, or nothing but a BDW */
typedef struct Piece
{
	ObsFrameStatus status;
	size_t wanted; /* if not 0: so many bytes are needed to tell, and there are fewer */
	size_t skip;   /* bytes before the data */
	size_t size;   /* bytes in all */
	int length;	   /* of the data; -1 if there is none */
	Segment segment;
	int64_t block_left;
	unsigned line_end; /* its bit for ObsFramer.line_ends, or 0 */
} Piece;

static size_t
longest_piece(const ObsFraming *framing)
{
	if (framing->format == OBS_FIXED)
		return (size_t) framing->record_length;
	return obs_format_has_descriptors(framing->format) ? UINT16_MAX + OBS_DESCRIPTOR_LENGTH
													   : OBS_MAX_RECORD_LENGTH + 2;
}

static size_t
buffer_capacity(const ObsFraming *framing)
{
	return OBS_READ_SIZE + longest_piece(framing) + (size_t) framing->trailer_bytes;
}

size_t
obs_framer_size(const ObsFraming *framing)
{
	bool spans = obs_format_has_descriptors(framing->format);

	return buffer_capacity(framing) + (spans ? OBS_MAX_RECORD_LENGTH : 0) +
		   (size_t) 2 * OBS_RECORD_MARGIN;
}

void
obs_framer_init(ObsFramer *framer, const ObsFraming *framing, void *memory, ObsReadFunction read,
				void *stream)
{
	memset(framer, 0, sizeof(*framer));
	framer->framing = *framing;
	if (framing->batch_limit == 0)
		framer->framing.batch_limit = OBS_BATCH_RECORDS;
	assert(framer->framing.batch_limit > 0 && framer->framing.batch_limit <= OBS_BATCH_RECORDS);
	framer->read = read;
	framer->stream = stream;
	framer->stop = INT64_MAX;
	framer->buffer = (uint8_t *) memory + OBS_RECORD_MARGIN;
	framer->capacity = buffer_capacity(framing);
	framer->joined = framer->buffer + framer->capacity;
}

static size_t
consumed(const ObsFramer *framer)
{
	return (size_t) (framer->position.offset - framer->buffer_offset);
}

/* Bytes from the position on that cannot turn out to be the trailer. */
static size_t
available(const ObsFramer *framer)
{
	size_t held = framer->filled - consumed(framer);
	size_t trailer = (size_t) framer->framing.trailer_bytes;

	return held > trailer ? held - trailer : 0;
}

/* Reads until "wanted" bytes are available or the stream ends. */
static void
fill(ObsFramer *framer, size_t wanted)
{
	size_t start = consumed(framer);

	assert(start <= framer->filled);

	memmove(framer->buffer, framer->buffer + start, framer->filled - start);
	framer->filled -= start;
	framer->buffer_offset = framer->position.offset;

	while (available(framer) < wanted && !framer->at_end)
	{
		int64_t offset = framer->buffer_offset + (int64_t) framer->filled;
		size_t size = framer->capacity - framer->filled;

		if (size > OBS_READ_SIZE)
			size = OBS_READ_SIZE;
		if (framer->stop > offset && (uint64_t) (framer->stop - offset) < size)
			size = (size_t) (framer->stop - offset);
		size = framer->read(framer->stream, offset, framer->buffer + framer->filled, size);
		framer->filled += size;
		framer->at_end = size == 0;
	}
}

const uint8_t *
obs_framer_peek(ObsFramer *framer, size_t *length, bool *at_end)
{
	if (available(framer) <= PEEK_SIZE)
		fill(framer, PEEK_SIZE + 1);
	*length = available(framer);
	*at_end = framer->at_end;
	return framer->buffer + consumed(framer);
}

/* The place of the last byte of the first line end, or "held" if there is none. */
static size_t
find_line_end(const ObsFraming *framing, const uint8_t *bytes, size_t held)
{
	size_t at = 0;

	if (framing->line_ending == OBS_LINE_END_ANY && !framing->ebcdic)
	{
		const uint8_t *end = memchr(bytes, '\n', held);

		return end ? (size_t) (end - bytes) : held;
	}
	for (uint8_t previous = 0; at < held && !obs_ends_line(framing, previous, bytes[at]); at++)
		previous = bytes[at];
	return at;
}

static void
measure_line(const ObsFraming *framing, const uint8_t *bytes, size_t held, bool at_end,
			 Piece *piece)
{
	size_t length = find_line_end(framing, bytes, held);
	bool ended = length < held;
	bool is_nl = ended && bytes[length] == OBS_EBCDIC_NL;

	piece->size = ended || !at_end ? length + 1 : length;
	if (!ended && at_end && !framing->ebcdic && bytes[length - 1] == OBS_END_OF_FILE_MARK &&
		--length == 0)
	{
		/* The mark alone is no record. */
		piece->length = -1;
		return;
	}

	bool has_return =
		length > 0 && bytes[length - 1] == '\r' &&
		(framing->line_ending == OBS_LINE_END_ANY || framing->line_ending == OBS_LINE_END_CRLF);

	piece->line_end = ended ? 1u << (2 * is_nl + has_return) : 0;
	piece->length = (int) (length - has_return);
	if (length - has_return > (size_t) OBS_MAX_RECORD_LENGTH)
		piece->status = OBS_FRAME_TOO_LONG;
}

ObsFrameStatus
obs_framer_start(ObsFramer *framer)
{
	const ObsFraming *framing = &framer->framing;
	const uint8_t *bytes;
	size_t length;
	bool at_end;

	for (;;)
	{
		size_t header_left = (size_t) (framing->header_bytes - framer->position.offset);

		bytes = obs_framer_peek(framer, &length, &at_end);
		if (at_end && framer->filled < consumed(framer) + header_left + framing->trailer_bytes)
			return OBS_FRAME_NO_ENVELOPE;
		if (header_left == 0)
			break;
		framer->position.offset += (int64_t) (length < header_left ? length : header_left);
	}
	if (framing->format == OBS_LINES && framing->utf8 && length >= 3 &&
		memcmp(bytes, "\xEF\xBB\xBF", 3) == 0)
		framer->position.offset += 3;

	/* A process that reads only later parts of the file must know how it began. */
	if (framing->format == OBS_LINES && length > 0)
	{
		Piece first = {0};

		measure_line(framing, bytes, length, at_end, &first);
		framer->line_ends = first.line_end;
	}
	return OBS_FRAME_OK;
}

void
obs_framer_seek(ObsFramer *framer, const ObsFramePosition *position, int64_t stop)
{
	if (position->offset < framer->buffer_offset ||
		position->offset > framer->buffer_offset + (int64_t) framer->filled)
	{
		framer->buffer_offset = position->offset;
		framer->filled = 0;
		framer->at_end = false;
	}
	framer->position = *position;
	framer->stop = stop;
}

void
obs_framer_read_ahead(ObsFramer *framer, int64_t offset)
{
	obs_framer_seek(framer, &(ObsFramePosition){offset}, INT64_MAX);
	if (framer->filled - consumed(framer) < OBS_READ_SIZE)
		fill(framer, available(framer) + 1);
}

/* The bytes that follow an RDW or BDW; negative if it is none. *flags is the RDW's segment byte. */
static inline int64_t
descriptor_length(const ObsFraming *framing, const uint8_t *word, unsigned *flags)
{
	unsigned length = framing->little_endian ? word[3] << 8 | word[2] : word[0] << 8 | word[1];
	bool standard = framing->includes_self && !framing->little_endian;

	*flags = framing->little_endian ? 0 : word[2];
	if ((framing->little_endian ? word[0] | word[1] : word[3]) != 0 ||
		(standard && length > OBS_MAX_BLOCK_LENGTH))
		return -1;
	return (int64_t) length - (framing->includes_self ? OBS_DESCRIPTOR_LENGTH : 0);
}

static void
measure_block(const ObsFraming *framing, const uint8_t *word, Piece *piece)
{
	unsigned flags = 0;

	if (!framing->little_endian && word[0] >= 0x80)
		piece->block_left = ((word[0] & 0x7F) << 24 | word[1] << 16 | word[2] << 8 | word[3]) -
							(framing->includes_self ? OBS_DESCRIPTOR_LENGTH : 0);
	else
		piece->block_left = descriptor_length(framing, word, &flags);
	if (flags != 0 || piece->block_left < OBS_DESCRIPTOR_LENGTH)
		piece->status = OBS_FRAME_BAD_BDW;
	piece->length = -1;
	piece->size = OBS_DESCRIPTOR_LENGTH;
}

static inline void
measure_segment(const ObsFraming *framing, const uint8_t *word, Piece *piece)
{
	unsigned flags;
	int64_t length = descriptor_length(framing, word, &flags);

	piece->length = (int) length;
	piece->segment = (Segment) flags;
	piece->skip = OBS_DESCRIPTOR_LENGTH;
	piece->size = (size_t) (length + OBS_DESCRIPTOR_LENGTH);
	if (framing->format == OBS_BDW)
		piece->block_left -= (int64_t) piece->size;
	if (length < 0 || flags > SEGMENT_MIDDLE || (length == 0 && flags != SEGMENT_WHOLE))
		piece->status = OBS_FRAME_BAD_RDW;
	else if (piece->block_left < 0)
		piece->status = OBS_FRAME_PAST_BLOCK;
}

static void
measure_by_caller(const ObsFramer *framer, const uint8_t *bytes, size_t held, Piece *piece)
{
	size_t enough = (size_t) framer->framing.measure_length;

	assert(framer->measure != NULL && enough > 0 && enough <= OBS_MAX_RECORD_LENGTH);
	piece->size = enough;
	if (held == 0 || (held < enough && !framer->at_end))
		return;

	piece->length =
		framer->measure(framer->measure_argument, bytes, (int) (held < enough ? held : enough));
	piece->size = (size_t) piece->length;
	if (piece->length <= 0)
		piece->status = OBS_FRAME_BAD_LENGTH;
	else if (piece->length > OBS_MAX_RECORD_LENGTH)
		piece->status = OBS_FRAME_TOO_LONG;
}

/* Looks at what follows the position, without reading. */
static inline __attribute__((always_inline)) Piece
measure(const ObsFramer *framer)
{
	const ObsFraming *framing = &framer->framing;
	const uint8_t *bytes = framer->buffer + consumed(framer);
	size_t held = available(framer);
	Piece piece = {.block_left = framer->position.block_left};

	if (framing->format == OBS_FIXED)
	{
		piece.length = framing->record_length;
		piece.size = (size_t) framing->record_length;
	}
	else if (obs_format_is_self_measured(framing->format))
		measure_by_caller(framer, bytes, held, &piece);
	else if (framing->format == OBS_LINES && held > 0)
		measure_line(framing, bytes, held, framer->at_end, &piece);
	else if (held < OBS_DESCRIPTOR_LENGTH)
		piece.size = framing->format == OBS_LINES ? 1 : OBS_DESCRIPTOR_LENGTH;
	else if (framing->format == OBS_BDW && piece.block_left == 0)
		measure_block(framing, bytes, &piece);
	else
		measure_segment(framing, bytes, &piece);

	if (piece.status == OBS_FRAME_OK && piece.size > held)
		piece.wanted = piece.size;
	return piece;
}

/* As measure(), reading if need be. If bytes are still wanted, the stream has ended cleanly. */
static Piece
read_piece(ObsFramer *framer)
{
	Piece piece = measure(framer);

	while (piece.wanted != 0 && !framer->at_end)
	{
		/*
		 * A line is searched from its start after each read. Doubling keeps the total work linear.
		 */
		size_t wanted = framer->framing.format == OBS_LINES ? 2 * piece.wanted : piece.wanted;
		size_t most = longest_piece(&framer->framing);

		fill(framer, wanted < most ? wanted : most);
		piece = measure(framer);
	}
	if (piece.wanted != 0 && available(framer) > 0)
		piece.status = OBS_FRAME_CUT_RECORD;
	else if (piece.wanted != 0 && framer->position.block_left > 0)
		piece.status = OBS_FRAME_CUT_BLOCK;
	return piece;
}

/* Moves past a piece, and returns its data. */
static inline const uint8_t *
take(ObsFramer *framer, const Piece *piece)
{
	const uint8_t *data = framer->buffer + consumed(framer) + piece->skip;

	framer->position.offset += (int64_t) piece->size;
	framer->position.block_left = piece->block_left;
	framer->line_ends |= piece->line_end;
	return data;
}

static inline void
add_record(ObsFramer *framer, ObsFrames *batch, const uint8_t *data, int length, int64_t offset)
{
	batch->data[batch->count] = data;
	batch->length[batch->count] = length;
	batch->offset[batch->count++] = offset;
	batch->min_length = length < batch->min_length ? length : batch->min_length;
	batch->max_length = length > batch->max_length ? length : batch->max_length;
	framer->position.records++;
}

/* Joins the segments of the record at the position, which then makes a batch by itself. */
static ObsFrameStatus
join_segments(ObsFramer *framer, ObsFrames *batch)
{
	int64_t offset = framer->position.offset;
	int length = 0;

	for (;;)
	{
		Piece piece = read_piece(framer);

		if (piece.status != OBS_FRAME_OK)
			return piece.status;
		if (piece.wanted != 0)
			return OBS_FRAME_CUT_RECORD;
		if (piece.length < 0)
		{
			(void) take(framer, &piece);
			continue;
		}
		if (piece.segment == SEGMENT_WHOLE || (piece.segment == SEGMENT_FIRST) != (length == 0))
			return OBS_FRAME_BAD_SEGMENT;
		if (piece.length > OBS_MAX_RECORD_LENGTH - length)
			return OBS_FRAME_TOO_LONG;

		memcpy(framer->joined + length, take(framer, &piece), (size_t) piece.length);
		length += piece.length;
		if (piece.segment == SEGMENT_LAST)
		{
			add_record(framer, batch, framer->joined, length, offset);
			return OBS_FRAME_OK;
		}
	}
}

static void
take_fixed_records(ObsFramer *framer, ObsFrames *batch)
{
	const uint8_t *data = framer->buffer + consumed(framer);
	int64_t offset = framer->position.offset;
	int length = framer->framing.record_length;
	int64_t count = (int64_t) available(framer) / length;

	if (count > framer->framing.batch_limit)
		count = framer->framing.batch_limit;
	if (count * length > framer->stop - offset)
		count = (framer->stop - offset + length - 1) / length;
	for (int64_t i = 0, at = 0; i < count; i++, at += length)
	{
		batch->data[i] = data + at;
		batch->length[i] = length;
		batch->offset[i] = offset + at;
	}
	batch->count = (int) count;
	batch->min_length = batch->max_length = length;
	framer->position.offset += count * length;
	framer->position.records += count;
}

/* Takes a run of whole records under IBM's own form of RDW, within one block. */
static void
take_standard_records(ObsFramer *framer, ObsFrames *batch)
{
	const uint8_t *start = framer->buffer + consumed(framer);
	int64_t offset = framer->position.offset;
	int64_t held = (int64_t) available(framer);
	int64_t stop = framer->stop - offset;
	int limit = framer->framing.batch_limit;
	int count = batch->count;
	int shortest = batch->min_length;
	int longest = batch->max_length;
	int64_t at = 0;

	if (framer->framing.format == OBS_BDW && held > framer->position.block_left)
		held = framer->position.block_left;
	while (count < limit && at < stop && at + OBS_DESCRIPTOR_LENGTH <= held)
	{
		const uint8_t *word = start + at;
		int size = word[0] << 8 | word[1];
		int length = size - OBS_DESCRIPTOR_LENGTH;

		if (at + PREFETCH_DISTANCE + 64 < held)
		{
			__builtin_prefetch(word + PREFETCH_DISTANCE);
			__builtin_prefetch(word + PREFETCH_DISTANCE + 64);
		}
		if ((word[2] | word[3]) != 0 || length < 0 || size > OBS_MAX_BLOCK_LENGTH ||
			at + size > held)
			break;
		batch->data[count] = word + OBS_DESCRIPTOR_LENGTH;
		batch->length[count] = length;
		batch->offset[count++] = offset + at;
		shortest = length < shortest ? length : shortest;
		longest = length > longest ? length : longest;
		at += size;
	}
	framer->position.offset += at;
	framer->position.records += count - batch->count;
	if (framer->framing.format == OBS_BDW)
		framer->position.block_left -= at;
	batch->count = count;
	batch->min_length = shortest;
	batch->max_length = longest;
}

/* Takes the whole, good records that the buffer already holds. */
static void
take_buffered_records(ObsFramer *framer, ObsFrames *batch)
{
	const ObsFraming *framing = &framer->framing;
	bool standard = obs_format_has_descriptors(framing->format) && framing->includes_self &&
					!framing->little_endian;

	while (batch->count < framing->batch_limit && framer->position.offset < framer->stop)
	{
		int64_t offset = framer->position.offset;
		Piece piece = measure(framer);

		if (piece.status != OBS_FRAME_OK || piece.wanted != 0 || piece.segment != SEGMENT_WHOLE)
			break;

		const uint8_t *data = take(framer, &piece);

		if (piece.length >= 0)
			add_record(framer, batch, data, piece.length, offset);
		if (standard)
			take_standard_records(framer, batch);
	}
}

ObsFrameStatus
obs_framer_next(ObsFramer *framer, ObsFrames *batch)
{
	batch->count = 0;
	batch->first_number = framer->position.records + 1;
	batch->min_length = OBS_MAX_RECORD_LENGTH;
	batch->max_length = 0;

	while (batch->count == 0 && framer->position.offset < framer->stop)
	{
		Piece piece = read_piece(framer);

		if (piece.status != OBS_FRAME_OK || piece.wanted != 0)
			return piece.status;
		if (piece.segment != SEGMENT_WHOLE)
			return join_segments(framer, batch);
		if (framer->framing.format == OBS_FIXED)
			take_fixed_records(framer, batch);
		else
			take_buffered_records(framer, batch);
	}
	return OBS_FRAME_OK;
}
