/*
 * stop.c
 *		Every reason for which a replay stops at an entry, and the words for it.
 */
#include "postgres.h"

#include "reader/problem.h"
#include "replay/stop.h"

#define NEW_SNAPSHOT "Load a new snapshot taken after this entry, and replay from there."
#define USE_TYPE5 "Export with OUTFILFMT(*TYPE5), whose numbers have 20 digits."
#define OUT_OF_STEP                                                                                \
	"The target is not as the file was at this entry. Check that the export begins where the "     \
	"snapshot was taken, and that after_position is the last one returned."

static const struct
{
	const char *cause;
	const char *hint;
} stops[] = {
	[OBS_STOP_FILE_CHANGED] = {"the file was altered, or emptied with no entry for each row",
							   NEW_SNAPSHOT},
	[OBS_STOP_REORGANIZED] = {"the member was reorganized, which renumbers its rows",
							  "Replay by key instead. Or else: " NEW_SNAPSHOT},
	[OBS_STOP_REPLACED] = {"the member's rows were changed with no entry for each", NEW_SNAPSHOT},
	[OBS_STOP_DELETED] = {"the file or member was deleted", NEW_SNAPSHOT},
	[OBS_STOP_RENAMED] = {"the file or member was renamed or moved",
						  "Later entries bear another name. " NEW_SNAPSHOT},
	[OBS_STOP_JOURNALING_ENDED] = {"journaling ended, so later changes may be missing",
								   "Start journaling again. " NEW_SNAPSHOT},
	[OBS_STOP_UNKNOWN_TYPE] = {"the effect of this type of entry on the rows is not known",
							   NEW_SNAPSHOT},
	[OBS_STOP_IGNORED] = {"the entry is marked as not to be applied (JOIGNAPY)", NEW_SNAPSHOT},
	[OBS_STOP_NO_OBJECT] = {"the entry does not name its file",
							"Export with FILE(...), so that no other file's entries are included."},
	[OBS_STOP_SECOND_MEMBER] = {"the entry is for a second library or member",
								"Choose one with the table options library and member."},
	[OBS_STOP_NO_CYCLE_START] = {"the transaction began before the export did",
								 "Export from the start of its cycle or earlier, with the entries "
								 "of code C."},
	[OBS_STOP_NO_COMMITS] = {"the entry is in a transaction, but the export has no entries of code "
							 "C to show which were committed",
							 "Export with JRNCDE(*ALL), or pass committed_only => false."},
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
	[OBS_STOP_DOES_NOT_FIT] = {"a value does not fit the target", "Give the column a wider type."},
	[OBS_STOP_ROW_EXISTS] = {"the row already exists in the target", OUT_OF_STEP},
	[OBS_STOP_NO_ROW] = {"the row is not in the target", OUT_OF_STEP},
	[OBS_STOP_SEVERAL_ROWS] = {"more than one row of the target matches",
							   "Choose a key that is unique, or replay by rrn_column."},
	[OBS_STOP_ROW_DIFFERS] = {"the target's row differs from the journal's image", OUT_OF_STEP},
	[OBS_STOP_NOT_WRITTEN] = {"the target did not take the change",
							  "A trigger, a rule or a row security policy has passed over a row."},
};

char *
obs_entry_name(const ObsEntryId *entry)
{
	if (entry->sequence == OBS_NO_NUMBER)
		return psprintf("the entry in record " INT64_FORMAT " (%c %s)", entry->number, entry->code,
						entry->type);
	return psprintf("entry " UINT64_FORMAT " (%c %s)", entry->sequence, entry->code, entry->type);
}

void
obs_replay_stop(const ObsEntryId *entry, ObsStop stop, const char *detail)
{
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("replay stopped at %s: %s", obs_entry_name(entry), stops[stop].cause),
			detail ? errdetail("%s", detail) : 0, errhint("%s", stops[stop].hint),
			obs_errcontext_record(entry->file_name, entry->number, entry->offset));
	pg_unreachable();
}

static void
name_entries(void *argument)
{
	const ObsEntryContext *context = argument;

	if (context->first->number == context->last->number)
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
	error_context_stack = context->callback.previous;
}
