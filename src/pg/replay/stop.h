/*
 * stop.h
 *		Every reason for which a replay stops at an entry, and the words for it.
 */
#ifndef OBS_REPLAY_STOP_H
#define OBS_REPLAY_STOP_H

#include "pg/replay/position.h"

/* Enough of an entry to name it. */
typedef struct ObsEntryId
{
	const char *file_name;
	int64 number; /* of the record, from 1 */
	int64 offset;
	int64 ordinal; /* among all the entries that the call reads, from 1; 0 for no entry */
	ObsPosition position;
	char code;
	char type[3];
	bool of_library; /* messages give its position, and hints are for obs_journal_sync */
} ObsEntryId;

typedef enum ObsStop
{
	OBS_STOP_NONE,

	/* by the entry's type */
	OBS_STOP_FILE_ALTERED,
	OBS_STOP_UNKNOWN_FILE_CHANGE,
	OBS_STOP_REORGANIZED,
	OBS_STOP_REPLACED,
	OBS_STOP_DELETED,
	OBS_STOP_MEMBER_IN_DOUBT,
	OBS_STOP_RENAMED,
	OBS_STOP_JOURNALING_ENDED,
	OBS_STOP_JOURNALING_IN_DOUBT,
	OBS_STOP_UNKNOWN_TYPE,

	/* by what the journal holds or lacks */
	OBS_STOP_IGNORED,
	OBS_STOP_NO_OBJECT,
	OBS_STOP_NO_MEMBER,
	OBS_STOP_SECOND_MEMBER,
	OBS_STOP_NO_CYCLE_START,
	OBS_STOP_NO_COMMITS,
	OBS_STOP_NO_CODE_D,
	OBS_STOP_NO_SEQUENCE,
	OBS_STOP_NO_CYCLE,
	OBS_STOP_NO_RRN,
	OBS_STOP_NO_BEFORE_IMAGE,
	OBS_STOP_NO_AFTER_IMAGE,
	OBS_STOP_NO_KEY,
	OBS_STOP_NO_VALUE,
	OBS_STOP_CLEAR_REMOVED,
	OBS_STOP_CLEAR_IN_DOUBT,
	OBS_STOP_CLEAR_OPEN,
	OBS_STOP_CLEAR_ROLLED_BACK,

	/* by the spans of a library's tables */
	OBS_STOP_NO_TABLE,
	OBS_STOP_ACROSS_BOUND,
	OBS_STOP_CLOCK_SET_BACK,

	/* by the target */
	OBS_STOP_DOES_NOT_FIT,
	OBS_STOP_ROW_EXISTS,
	OBS_STOP_NO_ROW,
	OBS_STOP_SEVERAL_ROWS,
	OBS_STOP_ROW_DIFFERS,
	OBS_STOP_NOT_WRITTEN,

	OBS_STOP_COUNT,
} ObsStop;

/* Raises the error for a stop at this entry. "detail" is a sentence, or NULL. */
extern void obs_replay_stop(const ObsEntryId *entry, ObsStop stop, const char *detail)
	__attribute__((noreturn));

/* The same with a hint of the caller's. */
extern void obs_replay_refuse(const ObsEntryId *entry, const char *cause, const char *detail,
							  const char *hint) __attribute__((noreturn));

extern const char *obs_stop_cause(ObsStop stop);

/* The entry as messages name it, such as "entry 12 (R UP)", in the current memory context. */
extern char *obs_entry_name(const ObsEntryId *entry);

/*
 * An error context that names the entries being replayed, for errors that other code raises: a bad
 * field, a violated constraint or a trigger's exception.
 */
typedef struct ObsEntryContext
{
	ErrorContextCallback callback;
	const ObsEntryId *first;
	const ObsEntryId *last;
} ObsEntryContext;

extern void obs_entry_context_push(ObsEntryContext *context, const ObsEntryId *first,
								   const ObsEntryId *last);
extern void obs_entry_context_pop(const ObsEntryContext *context);

#endif
