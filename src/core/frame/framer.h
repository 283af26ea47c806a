/*
 * framer.h
 *		Cuts a forward-only stream of bytes into records.
 */
#ifndef OBS_FRAME_FRAMER_H
#define OBS_FRAME_FRAMER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OBS_MAX_RECORD_LENGTH (1024 * 1024)
#define OBS_MAX_BLOCK_LENGTH 32760
#define OBS_DESCRIPTOR_LENGTH 4
#define OBS_BATCH_RECORDS 256

/* Enough that the system call costs little, and little enough to stay in the processor's cache */
#define OBS_READ_SIZE ((size_t) 512 * 1024)

/* So many bytes before and after any record may be read, so that decoders can load whole words. */
#define OBS_RECORD_MARGIN 64

typedef enum ObsRecordFormat
{
	OBS_FIXED,
	OBS_RDW,
	OBS_BDW,
	OBS_LINES,

	/* A record tells its own length, by its counts or in a field. The framer asks its caller. */
	OBS_COMPUTED,
	OBS_LENGTH_FIELD,
} ObsRecordFormat;

static inline bool
obs_format_has_descriptors(ObsRecordFormat format)
{
	return format == OBS_RDW || format == OBS_BDW;
}

static inline bool
obs_format_is_self_measured(ObsRecordFormat format)
{
	return format == OBS_COMPUTED || format == OBS_LENGTH_FIELD;
}

/* The option line_end. In EBCDIC, LF is X'25'. */
typedef enum ObsLineEnding
{
	OBS_LINE_END_ANY,
	OBS_LINE_END_LF,
	OBS_LINE_END_CRLF,
	OBS_LINE_END_NL,
} ObsLineEnding;

typedef struct ObsFraming
{
	ObsRecordFormat format;
	int record_length;	/* exact for OBS_FIXED; the framer does not judge other records by it */
	bool little_endian; /* of RDWs and BDWs alike */
	bool includes_self; /* likewise */
	int header_bytes;
	int trailer_bytes;
	bool ebcdic; /* lines end in X'15' or X'25' */
	bool utf8;	 /* lines may follow a byte order mark */
	ObsLineEnding line_ending;
	int measure_length; /* so many bytes are enough for a record to tell its own length */
	int batch_limit; /* the most records in a batch, if that is less than OBS_BATCH_RECORDS; else 0
					  */
} ObsFraming;

#define OBS_EBCDIC_NL 0x15
#define OBS_EBCDIC_LF 0x25

/* DOS ends a text file with this byte, and some transfers add it to any file. */
#define OBS_END_OF_FILE_MARK 0x1A

/* True if a line ends with "byte" when that follows "previous". */
static inline bool
obs_ends_line(const ObsFraming *framing, uint8_t previous, uint8_t byte)
{
	bool is_lf = byte == (framing->ebcdic ? OBS_EBCDIC_LF : '\n');

	switch (framing->line_ending)
	{
		case OBS_LINE_END_ANY:
			return is_lf || (framing->ebcdic && byte == OBS_EBCDIC_NL);
		case OBS_LINE_END_LF:
			return is_lf;
		case OBS_LINE_END_CRLF:
			return is_lf && previous == '\r';
		case OBS_LINE_END_NL:
			break;
	}
	return byte == OBS_EBCDIC_NL;
}

typedef enum ObsFrameStatus
{
	OBS_FRAME_OK,
	OBS_FRAME_NO_ENVELOPE, /* shorter than header_bytes and trailer_bytes */
	OBS_FRAME_CUT_RECORD,
	OBS_FRAME_CUT_BLOCK,
	OBS_FRAME_BAD_RDW,
	OBS_FRAME_BAD_BDW,
	OBS_FRAME_PAST_BLOCK,
	OBS_FRAME_BAD_SEGMENT,
	OBS_FRAME_TOO_LONG,
	OBS_FRAME_BAD_LENGTH, /* a record that should tell its own length does not */
} ObsFrameStatus;

/* Consecutive records, valid until the framer is next used. */
typedef struct ObsFrames
{
	int count;
	int64_t first_number; /* from 1 */
	int min_length;
	int max_length;
	const uint8_t *data[OBS_BATCH_RECORDS];
	int length[OBS_BATCH_RECORDS];
	int64_t offset[OBS_BATCH_RECORDS]; /* in the stream, of the record's RDW if it has one */
} ObsFrames;

/* A place between two records, from which framing can go on. */
typedef struct ObsFramePosition
{
	int64_t offset;
	int64_t records; /* how many came before */
	int64_t block_left;
} ObsFramePosition;

/*
 * Gives up to "size" bytes from "offset", and 0 at the end. Offsets follow one another unless
 * obs_framer_seek is used. It may leave by longjmp: the framer holds no resource.
 */
typedef size_t (*ObsReadFunction)(void *stream, int64_t offset, uint8_t *buffer, size_t size);

/*
 * Gives the length of the record that begins at "bytes", or 0 if it has no valid one. "held" is
 * framing.measure_length, unless the stream ends sooner.
 */
typedef int (*ObsMeasureFunction)(void *argument, const uint8_t *bytes, int held);

typedef struct ObsFramer
{
	ObsFraming framing;
	ObsReadFunction read;
	void *stream;
	ObsMeasureFunction measure; /* the caller sets these two if the records measure themselves */
	void *measure_argument;

	ObsFramePosition position;
	int64_t stop; /* no record that begins at or after this offset is given */

	uint8_t *buffer; /* holds the stream from buffer_offset on */
	size_t capacity;
	size_t filled;
	int64_t buffer_offset;
	bool at_end;
	uint8_t *joined;	/* for the segments of a spanned record */
	unsigned line_ends; /* a bit for each kind of line end that has been met */
} ObsFramer;

static inline bool
obs_framer_met_mixed_line_ends(const ObsFramer *framer)
{
	return (framer->line_ends & (framer->line_ends - 1)) != 0;
}

/* The framer works in "memory", of obs_framer_size() bytes. */
extern size_t obs_framer_size(const ObsFraming *framing);
extern void obs_framer_init(ObsFramer *framer, const ObsFraming *framing, void *memory,
							ObsReadFunction read, void *stream);

/* Passes over the header. Call it once, before any of the following. */
extern ObsFrameStatus obs_framer_start(ObsFramer *framer);

/* The next bytes, without the trailer: at least 128 kB, unless *at_end says that they are all. */
extern const uint8_t *obs_framer_peek(ObsFramer *framer, size_t *length, bool *at_end);

/*
 * Fills the batch; a count of 0 is the end. Good records come out before a fault does, which is
 * then at framer->position.
 */
extern ObsFrameStatus obs_framer_next(ObsFramer *framer, ObsFrames *batch);

/* For a stream that can seek: goes on from "position", and ends at the offset "stop". */
extern void obs_framer_seek(ObsFramer *framer, const ObsFramePosition *position, int64_t stop);

/*
 * Likewise: brings in OBS_READ_SIZE bytes from an offset, for a later seek to a place among them.
 */
extern void obs_framer_read_ahead(ObsFramer *framer, int64_t offset);

#endif
