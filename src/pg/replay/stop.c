/*
 * stop.c
 *		Every reason for which a replay stops at an entry, and the words for it.
 *
 * A stop is an ordinary error, so the caller's transaction undoes whatever the replay had written.
 * The reason is often found before it is known whether the entry takes effect at all. It therefore
 * travels with the change as an ObsStop, and becomes an error only if the change is to be applied.
 */
#include "postgres.h"

#include "pg/record/problem.h"
#include "pg/replay/stop.h"

#define NEW_SNAPSHOT "Load a new snapshot taken after this entry, and replay from there."
#define USE_TYPE5 "Export with OUTFILFMT(*TYPE5), whose numbers have 20 digits."
#define OUT_OF_STEP                                                                                \
	"The target is not as the file was at this entry. Check that the export begins where the "     \
	"snapshot was taken, and that after_position is the last one returned."

#define SYNC_SNAPSHOT                                                                              \
	"Load a new snapshot of the file, taken after this entry, and set the journal table's "        \
	"valid_after to its time."
#define SYNC_ACCEPT " If you know that the entry may be passed over, add its position to accept."
#define SYNC_OUT_OF_STEP                                                                           \
	"The target is not as the file was at this entry. Put the row right, or: " SYNC_SNAPSHOT       \
		SYNC_ACCEPT
#define SYNC_BY_RRN "give the target a column rrn, and set the journal table's key to 'rrn'."

static const struct
{
	const char *cause;
	const char *hint;
} stops[] = {
	[OBS_STOP_FILE_ALTERED] = {"the file was altered, so its layout may have changed",
							   NEW_SNAPSHOT},
	[OBS_STOP_UNKNOWN_FILE_CHANGE] =
		{"the file was altered or emptied, and the entry does not show which",
		 "Character 109 of the entry's data tells them apart: export with an ENTDTALEN of at least "
		 "109. If it was that long already: " NEW_SNAPSHOT},
	[OBS_STOP_REORGANIZED] = {"the member was reorganized, which renumbers its rows",
							  "Replay by key instead. Or else: " NEW_SNAPSHOT},
	[OBS_STOP_REPLACED] = {"the member's rows were changed with no entry for each", NEW_SNAPSHOT},
	[OBS_STOP_DELETED] = {"the file or member was deleted", NEW_SNAPSHOT},
	[OBS_STOP_MEMBER_IN_DOUBT] =
		{"the member was deleted, or a clear was rolled back to a savepoint", NEW_SNAPSHOT},
	[OBS_STOP_RENAMED] = {"the file or member was renamed or moved",
						  "Later entries bear another name. " NEW_SNAPSHOT},
	[OBS_STOP_JOURNALING_ENDED] = {"journaling ended, so later changes may be missing",
								   "Start journaling again. " NEW_SNAPSHOT},
	[OBS_STOP_JOURNALING_IN_DOUBT] =
		{"journaling ended, so later changes may be missing",
		 "A TRUNCATE or a fast DELETE also writes this entry, and only *TYPE4 and *TYPE5 show "
		 "whether it did. Export with OUTFILFMT(*TYPE5) and an ENTDTALEN of at least 109."},
	[OBS_STOP_UNKNOWN_TYPE] = {"the effect of this type of entry on the rows is not known",
							   NEW_SNAPSHOT},
	[OBS_STOP_IGNORED] = {"the entry is marked as not to be applied (JOIGNAPY)", NEW_SNAPSHOT},
	[OBS_STOP_NO_OBJECT] = {"the entry does not name its file",
							"Export with FILE(...), so that no other file's entries are included."},
	[OBS_STOP_NO_MEMBER] = {"the entry does not say whose rows to clear",
							"Set the table options library and member."},
	[OBS_STOP_SECOND_MEMBER] = {"the entry is for a second library or member",
								"Choose one with the table options library and member, or put "
								"jolib and jombr in the journal table and in the target's key."},
	[OBS_STOP_NO_CYCLE_START] = {"the transaction began before the export did",
								 "Export from the start of its cycle or earlier, with the entries "
								 "of code C."},
	[OBS_STOP_NO_COMMITS] = {"the entry is in a transaction, but the export has no entries of code "
							 "C to show which were committed",
							 "Export with JRNCDE(*ALL), or pass committed_only => false."},
	[OBS_STOP_NO_CODE_D] =
		{"the file was altered or emptied, but the export has no entries of code D to show which",
		 "Export with JRNCDE(*ALL)."},
	[OBS_STOP_NO_SEQUENCE] = {"the sequence number is missing", USE_TYPE5},
	[OBS_STOP_NO_CYCLE] = {"the commit cycle is missing", USE_TYPE5},
	[OBS_STOP_NO_RRN] = {"the relative record number is missing", USE_TYPE5},
	[OBS_STOP_NO_BEFORE_IMAGE] = {"the before-image is missing",
								  "Journal the file with IMAGES(*BOTH). Without that, changes can "
								  "only be applied, and only by rrn_column."},
	[OBS_STOP_NO_AFTER_IMAGE] = {"the after-image is missing",
								 "Export every type of entry: ENTTYP(*ALL)."},
	[OBS_STOP_NO_KEY] = {"the key is missing", "Choose another key, or replay by rrn_column."},
	[OBS_STOP_NO_VALUE] = {"a value is missing from a minimized image",
						   "Journal with MINENTDTA(*NONE). " NEW_SNAPSHOT},
	[OBS_STOP_CLEAR_REMOVED] = {"a clear cannot be undone",
								"The journal does not hold the rows. Choose a later time."},
	[OBS_STOP_CLEAR_IN_DOUBT] =
		{"the file was emptied, but a later rollback to a savepoint (C SU) may have undone that",
		 "Load a new snapshot taken after the entry's transaction, and replay from there."},
	[OBS_STOP_CLEAR_OPEN] = {"the file was emptied in a transaction that has not ended",
							 "A rollback would bring the rows back with no entry for each. Export "
							 "with JRNCDE(*ALL), and replay as far as the end of the transaction."},
	[OBS_STOP_CLEAR_ROLLED_BACK] = {"the file was emptied in a transaction that was rolled back",
									"The rows came back with no entry for each. Only a replay with "
									"committed_only => true can pass over such a transaction."},
	[OBS_STOP_NO_TABLE] =
		{"the change is after valid_through, and no table takes it",
		 "Drop that option, or declare a table whose valid_after is that time. If "
		 "the file is no longer followed, or a later snapshot has the change, drop "
		 "the table."},
	[OBS_STOP_ACROSS_BOUND] =
		{"the transaction began before a table's valid_after or valid_through, "
		 "and ended after it",
		 SYNC_SNAPSHOT " If the target has just the changes up to that bound, "
					   "add this position to accept."},
	[OBS_STOP_CLOCK_SET_BACK] = {"the clock was set back across a table's valid_after or "
								 "valid_through",
								 SYNC_SNAPSHOT
								 " Choose a time that the clock has shown only once."},
	[OBS_STOP_DOES_NOT_FIT] = {"a value does not fit the target", "Give the column a wider type."},
	[OBS_STOP_ROW_EXISTS] = {"the row already exists in the target", OUT_OF_STEP},
	[OBS_STOP_NO_ROW] = {"the row is not in the target", OUT_OF_STEP},
	[OBS_STOP_SEVERAL_ROWS] = {"more than one row of the target matches",
							   "Choose a key that is unique, or replay by rrn_column."},
	[OBS_STOP_ROW_DIFFERS] = {"the target's row differs from the journal's image", OUT_OF_STEP},
	[OBS_STOP_NOT_WRITTEN] = {"the target did not take the change",
							  "A trigger, a rule or a row security policy has passed over a row."},
};

StaticAssertDecl(lengthof(stops) == OBS_STOP_COUNT, "every ObsStop needs its words");

/* The hints for obs_journal_sync, which has other arguments. NULL where the usual one serves. */
static const char *const sync_hints[OBS_STOP_COUNT] = {
	[OBS_STOP_UNKNOWN_FILE_CHANGE] =
		"Character 109 of the entry's data tells them apart: export with "
		"an ENTDTALEN of at least 109. Or else: " SYNC_SNAPSHOT,
	[OBS_STOP_REORGANIZED] = "Give the journal table a key of fields. Or else: " SYNC_SNAPSHOT,
	[OBS_STOP_REPLACED] = SYNC_SNAPSHOT SYNC_ACCEPT,
	[OBS_STOP_DELETED] = SYNC_SNAPSHOT SYNC_ACCEPT,
	[OBS_STOP_MEMBER_IN_DOUBT] = SYNC_SNAPSHOT SYNC_ACCEPT,
	[OBS_STOP_RENAMED] =
		"Later entries bear another name, so change the table's options. " SYNC_SNAPSHOT,
	[OBS_STOP_JOURNALING_ENDED] = "Start journaling again. " SYNC_SNAPSHOT SYNC_ACCEPT,
	[OBS_STOP_UNKNOWN_TYPE] = SYNC_SNAPSHOT SYNC_ACCEPT,
	[OBS_STOP_IGNORED] = SYNC_SNAPSHOT SYNC_ACCEPT,
	[OBS_STOP_NO_CYCLE_START] =
		"Add an export from the start of its cycle, with the entries of code "
		"C. If it changed none of these files, add its position to accept.",
	[OBS_STOP_NO_COMMITS] = "Export with JRNCDE(*ALL).",
	[OBS_STOP_NO_BEFORE_IMAGE] = "Journal the file with IMAGES(*BOTH), or " SYNC_BY_RRN,
	[OBS_STOP_NO_KEY] = "Choose another key, or " SYNC_BY_RRN,
	[OBS_STOP_NO_VALUE] = "Journal with MINENTDTA(*NONE). " SYNC_SNAPSHOT,
	[OBS_STOP_CLEAR_IN_DOUBT] =
		"If the clear lasted, add its position to accept. If it was undone, "
		"add \"skip:\" and its position. If you cannot tell: " SYNC_SNAPSHOT,
	[OBS_STOP_ROW_EXISTS] = SYNC_OUT_OF_STEP,
	[OBS_STOP_NO_ROW] = SYNC_OUT_OF_STEP,
	[OBS_STOP_SEVERAL_ROWS] = "Choose a key that is unique, or " SYNC_BY_RRN,
	[OBS_STOP_ROW_DIFFERS] = SYNC_OUT_OF_STEP,
};

const char *
obs_stop_cause(ObsStop stop)
{
	Assert(stops[stop].cause != NULL);
	return stops[stop].cause;
}

char *
obs_entry_name(const ObsEntryId *entry)
{
	if (entry->position.sequence == OBS_NO_NUMBER)
		return psprintf("the entry in record " INT64_FORMAT " (%c %s)", entry->number, entry->code,
						entry->type);
	return psprintf("entry " UINT64_FORMAT " (%c %s)%s%s", entry->position.sequence, entry->code,
					entry->type, entry->of_library ? ", position " : "",
					entry->of_library ? obs_position_format(&entry->position, true) : "");
}

void
obs_replay_refuse(const ObsEntryId *entry, const char *cause, const char *detail, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("replay stopped at %s: %s", obs_entry_name(entry), cause),
			detail ? errdetail("%s", detail) : 0, errhint("%s", hint),
			obs_errcontext_record(entry->file_name, entry->number, entry->offset));
	pg_unreachable();
}

void
obs_replay_stop(const ObsEntryId *entry, ObsStop stop, const char *detail)
{
	obs_replay_refuse(entry, obs_stop_cause(stop), detail,
					  entry->of_library && sync_hints[stop] ? sync_hints[stop] : stops[stop].hint);
}

static void
name_entries(void *argument)
{
	const ObsEntryContext *context = argument;

	if (context->first->ordinal == context->last->ordinal)
		errcontext("journal %s", obs_entry_name(context->first));
	else
		errcontext("changes to one row from journal %s to %s", obs_entry_name(context->first),
				   obs_entry_name(context->last));
}

void
obs_entry_context_push(ObsEntryContext *context, const ObsEntryId *first, const ObsEntryId *last)
{
	context->first = first;
	context->last = last;
	context->callback.callback = name_entries;
	context->callback.arg = context;
	context->callback.previous = error_context_stack;
	error_context_stack = &context->callback;
}

void
obs_entry_context_pop(const ObsEntryContext *context)
{
	Assert(error_context_stack == &context->callback);
	error_context_stack = context->callback.previous;
}
