/*
 * refusal.h
 *		Every reason why a value cannot be written.
 *
 * An encoder writes the value exactly or returns one of these, leaving its bytes undefined.
 * pg/record/encoder_problem.c holds the words for each.
 */
#ifndef OBS_CODEC_REFUSAL_H
#define OBS_CODEC_REFUSAL_H

typedef enum ObsRefusal
{
	OBS_WRITTEN = 0,

	/* the syntax cannot hold the value */
	OBS_REFUSE_RANGE,
	OBS_REFUSE_NEGATIVE,
	OBS_REFUSE_NOT_FINITE,
	OBS_REFUSE_ROUNDING,
	OBS_REFUSE_NOT_NUMBER,
	OBS_REFUSE_YEAR,
	OBS_REFUSE_TOO_LONG,
	OBS_REFUSE_TOO_SHORT,
	OBS_REFUSE_CHARACTER,

	/* the layout would read the bytes as something else */
	OBS_REFUSE_TRAILING_BLANK,
	OBS_REFUSE_READS_AS_NULL,
	OBS_REFUSE_READS_DIFFERENTLY,
	OBS_REFUSE_VISUAL_ORDER,
	OBS_REFUSE_NO_NULL,
	OBS_REFUSE_NOT_NULL,
	OBS_REFUSE_COLUMN_TYPE,
	OBS_REFUSE_CONSTANT,
	OBS_REFUSE_ABSENT,
	OBS_REFUSE_MATCH,
	OBS_REFUSE_WRONG_LENGTH,
	OBS_REFUSE_WRONG_SHAPE,
	OBS_REFUSE_WRONG_COUNT,
	OBS_REFUSE_LINE_END,
} ObsRefusal;

#endif
