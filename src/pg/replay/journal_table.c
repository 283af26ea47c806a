/*
 * journal_table.c
 *		A journal table, and what one replay has learnt about its file.
 */
#include "postgres.h"

#include "pg/layout/build.h"
#include "pg/replay/journal_table.h"

static void
refuse(const ObsLayout *layout, const char *cause, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot follow the changes in table \"%s\": %s", layout->name, cause),
			errhint("%s", hint));
}

ObsJournalTable *
obs_journal_table_open(Oid relid, bool tolerant)
{
	ObsJournalTable *table = palloc0(sizeof(ObsJournalTable));
	const ObsLayout *layout = table->layout =
		tolerant ? obs_layout_open_tolerant(relid) : obs_layout_open(relid, NIL);
	bool replaces = layout->options.replace_invalid_text;

	if (!obs_layout_is_journal(layout))
		refuse(layout, "it is not a journal", "An outfile of DSPJRN needs format 'journal'.");
	if (layout->matches != NIL || layout->options.entry)
		refuse(layout,
			   layout->matches != NIL ? "it has match or match_not" : "it has the option entry",
			   "They could leave out a commit, or half of an update. Choose entries with the "
			   "options object, library and member.");
	for (int i = 0; i < layout->nfields; i++)
		replaces |= layout->fields[i].replace_invalid_text;
	if (replaces)
		refuse(layout, "it has invalid_text 'replace'",
			   "Different values could then look the same. Set invalid_text to 'error'.");
	return table;
}

ObsJournalTable *
obs_journal_table_open_alone(Oid relid, ObsExport **export)
{
	ObsJournalTable *table = obs_journal_table_open(relid, false);

	*export = obs_export_open(table->layout);
	if (list_length((*export)->files) != 1)
		refuse(table->layout, "its filename matches several files",
			   "Exports overlap. Name one file at a time, oldest first, or use obs_journal_sync.");
	return table;
}

void
obs_journal_table_need(ObsJournalTable *table, const ObsField *field)
{
	const ObsLayout *layout = table->layout;

	if (field->origin == OBS_FROM_HEADER)
		table->header_needed = Max(table->header_needed, field->end);
	table->needs_whole_records |= field->origin == OBS_FROM_RECORD_BYTES ||
								  field->origin == OBS_FROM_JOESD ||
								  field->origin == OBS_FROM_JONVI;

	/* Such a field may depend on one in the header. */
	if (obs_field_is_stored(field) && (field->length_from || !obs_field_has_fixed_place(field)))
		table->header_needed = layout->geometry.header_length;
}

void
obs_journal_table_require_nulls(const ObsJournalTable *table, bool assume_not_null)
{
	if (table->layout->geometry.type <= 2 && !assume_not_null)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("a *TYPE%d outfile cannot show NULL", table->layout->geometry.type),
				errhint("Export with OUTFILFMT(*TYPE5), or pass assume_not_null => true if no "
						"field of the file allows nulls."));
}
