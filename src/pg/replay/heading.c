/*
 * heading.c
 *		What obs_journal_changes and obs_journal_audit both say of a change: what, when and by whom.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "pg/compat/compat.h"
#include "pg/layout/build.h"
#include "pg/replay/heading.h"

static ObsSingleDecoder
decoder_for(ObsJournalTable *table, const char *source)
{
	const ObsField *field = obs_layout_source_field(table->layout, source, TEXTOID);

	if (field == NULL)
		return (ObsSingleDecoder){0};
	obs_journal_table_need(table, field);
	return obs_single_decoder(field);
}

ObsHeading *
obs_heading_create(ObsJournalTable *table)
{
	static const char *const sources[OBS_HEADING_NAMES] = {"jouser", "jojob", "jopgm", "jolib",
														   "jombr"};
	ObsHeading *heading = palloc(sizeof(ObsHeading));

	heading->layout = table->layout;
	for (int i = 0; i < OBS_HEADING_NAMES; i++)
		heading->names[i] = decoder_for(table, sources[i]);
	heading->profile = decoder_for(table, "jouspf");
	return heading;
}

Datum
obs_heading_name(const ObsHeading *heading, ObsHeadingName name, const ObsRecord *record,
				 bool *isnull)
{
	if (name == OBS_HEADING_USER && heading->profile.field)
	{
		Datum profile = obs_single_decode(&heading->profile, heading->layout, record, isnull);

		if (!*isnull && VARSIZE_ANY_EXHDR(DatumGetPointer(profile)) > 0)
			return profile;
	}
	return obs_single_decode(&heading->names[name], heading->layout, record, isnull);
}

const char *
obs_change_operation(const ObsChange *change)
{
	switch (change->action)
	{
		case OBS_ACTION_INSERT:
			return "insert";
		case OBS_ACTION_UPDATE:
			return "update";
		case OBS_ACTION_RESTORE:
			return change->before ? "update" : "insert";
		case OBS_ACTION_DELETE:
			return "delete";
		case OBS_ACTION_CLEAR_MEMBER:
		case OBS_ACTION_CLEAR_FILE:
			return "truncate";
		default:
			return "other";
	}
}
