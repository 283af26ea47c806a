/*
 * input.h
 *		One open file or stream, framed by a layout. Every framing fault is raised from here.
 */
#ifndef OBS_INPUT_INPUT_H
#define OBS_INPUT_INPUT_H

#include "core/frame/framer.h"
#include "pg/input/lineage.h"
#include "pg/record/record.h"
#include "pg/storage/digest.h"
#include "pg/storage/file.h"
#include "pg/storage/stream.h"

/* Consecutive records of one input, valid until it is next used */
typedef struct ObsRecordBatch
{
	ObsFrames frames;
	const char *file_name;
	ObsJournalEntry entries[OBS_BATCH_RECORDS]; /* of a journal */
	const ObsRecord *const *parents;			/* as obs_lineage_follow gives them, or NULL */
} ObsRecordBatch;

typedef struct ObsInput
{
	MemoryContext context;
	const ObsLayout *layout;
	const char *name;
	ObsFile *file; /* NULL for a stream */
	ObsStream stream;
	bool seekable;
	int64 fixed_records; /* how many, if each can be read by itself; else -1 */
	ObsLineage *lineage; /* NULL if the table has no from_record */
	void *first_parents; /* its state at the start of a stretch */
	MemoryContext measuring_context;
	ObsFramer framer;
	ObsFramePosition start;
	ObsSample sample;
} ObsInput;

/* True if the file is not compressed, and is no program's output. */
extern bool obs_input_can_seek(const ObsLayout *layout, const ObsFileName *name);

/* These refuse at once what the size and the first bytes show not to fit the layout. */
extern ObsInput *obs_input_open_file(const ObsLayout *layout, const ObsFileName *name);
extern ObsInput *obs_input_open_stream(const ObsLayout *layout, ObsReadFunction read, void *stream,
									   const char *name);
extern void obs_input_close(ObsInput *input);

/* Opens a file to be read once from its start, and adds its uncompressed bytes to "digest". */
extern ObsInput *obs_input_open_digested(const ObsLayout *layout, const ObsFileName *name,
										 ObsDigest *digest);

/* Whether an input's file is this version. One that is all zero becomes the file's. */
extern bool obs_input_is_version(const ObsInput *input, ObsFileVersion *known);

/* False at the end of the input, or of the stretch that was sought. */
extern bool obs_input_next(ObsInput *input, ObsRecordBatch *batch);

/* Record "index" of the batch, prepared. */
extern void obs_batch_record(const ObsLayout *layout, const ObsRecordBatch *batch, int index,
							 ObsRecord *record);

/* The rest is for a seekable input. */

/* The place before record "number" if records are fixed, else the start. */
extern ObsFramePosition obs_input_place(const ObsInput *input, int64 number);

/* Reads on from "from" to the end, or where records are fixed, through record "last". */
extern void obs_input_seek(ObsInput *input, const ObsFramePosition *from, int64 last);

/* Reads on from a place that an earlier reading passed. "parents" is the lineage's state there. */
extern void obs_input_resume(ObsInput *input, const ObsFramePosition *from, const void *parents);

/*
 * If fixed_records is known: makes the input read only a stretch from *position that is worth
 * handing to one process, and moves *position past it. False if nothing is left up to record
 * "last".
 */
extern bool obs_input_take_records(ObsInput *input, ObsFramePosition *position, int64 last);

/*
 * Otherwise a stretch is a range of bytes, and has the records that begin in it. This gives the
 * end of the one that begins at "start", which is PG_INT64_MAX for a file's last.
 */
extern int64 obs_input_stretch_end(const ObsInput *input, int64 start);

/*
 * Makes the input read the records from *position that begin before the offset "end", and moves
 * *position past them. It may stop once it is past record "last". "parents" is the lineage's state
 * at *position, and is moved with it.
 */
extern void obs_input_walk(ObsInput *input, ObsFramePosition *position, void *parents, int64 end,
						   int64 last);

#endif
