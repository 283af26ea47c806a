/*
 * library.c
 *		The journal tables of a schema, which obs_journal_sync and obs_journal_audit read together.
 */
#include "postgres.h"

#include "access/table.h"
#include "executor/spi.h"
#include "utils/lsyscache.h"

#include "pg/compat/sql.h"
#include "pg/layout/build.h"
#include "pg/layout/privileges.h"
#include "pg/layout/span.h"
#include "pg/replay/library.h"

/* A table of header fields alone has no rows to follow, and the user need have no right to it. */
static bool
has_images(Oid relid)
{
	ObsOptions options;

	if (!obs_is_obs_table(relid))
		return false;
	obs_options_of_table(&options, relid, NIL);
	return options.format == OBS_FORMAT_JOURNAL && options.entry == NULL &&
		   obs_sql("SELECT FROM pg_catalog.pg_attribute, unnest(attfdwoptions) AS option"
				   " WHERE attrelid = %u AND NOT attisdropped AND option LIKE 'syntax=%%' LIMIT 1",
				   relid) > 0;
}

static List *
find_journals(Oid schema)
{
	MemoryContext caller = CurrentMemoryContext;
	List *all = NIL;
	List *found = NIL;
	ListCell *cell;

	SPI_connect();

	uint64 count = obs_sql("SELECT oid FROM pg_catalog.pg_class WHERE relnamespace = %u"
						   " AND relkind = 'f' ORDER BY relname",
						   schema);

	for (uint64 i = 0; i < count; i++)
		all = lappend_oid(all, (Oid) obs_sql_int(i, 0));
	foreach(cell, all)
		if (has_images(lfirst_oid(cell)))
		{
			MemoryContext own = MemoryContextSwitchTo(caller);

			found = lappend_oid(found, lfirst_oid(cell));
			MemoryContextSwitchTo(own);
		}
	SPI_finish();
	return found;
}

static bool
same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static void
require_same_export(const ObsLayout *a, const ObsLayout *b)
{
	const ObsJournalGeometry *forms[] = {&a->geometry, &b->geometry};
	bool same_files = same_text(a->options.filename, b->options.filename) &&
					  same_text(a->options.program, b->options.program);

	if (same_files && a->options.compression == b->options.compression &&
		a->framing.header_bytes == b->framing.header_bytes &&
		a->framing.trailer_bytes == b->framing.trailer_bytes && forms[0]->type == forms[1]->type &&
		forms[0]->nvi_offset == forms[1]->nvi_offset &&
		forms[0]->nvi_length == forms[1]->nvi_length &&
		forms[0]->esd_offset == forms[1]->esd_offset &&
		forms[0]->record_length == forms[1]->record_length &&
		(forms[0]->type > 2 || a->options.job_date_format == b->options.job_date_format))
		return;
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("journal tables \"%s\" and \"%s\" do not %s", a->name, b->name,
			   same_files ? "describe their files alike" : "name the same files"),
		errhint("Give them the same filename, outfilfmt, entdtalen and nullindlen, or move one to "
				"another schema."));
}

bool
obs_tables_share_names(const ObsLayout *a, const ObsLayout *b)
{
	for (const ObsNameFilter *own = a->name_filters; own < a->name_filters + a->nname_filters;
		 own++)
		for (int i = 0; i < b->nname_filters; i++)
			if (own->offset == b->name_filters[i].offset &&
				memcmp(own->name, b->name_filters[i].name, OBS_NAME_LENGTH) != 0)
				return false;
	return true;
}

static void
refuse_overlap(const ObsLayout *a, const ObsLayout *b)
{
	if (!obs_tables_share_names(a, b) || a->valid_through <= b->valid_after ||
		b->valid_through <= a->valid_after)
		return;
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the spans of journal tables \"%s\" and \"%s\" overlap", a->name, b->name),
			errdetail("Both would take the same entries for %s.", a->options.object),
			errhint("Set the valid_through of the earlier to the valid_after of the later, or give "
					"each its own library or member."));
}

void
obs_library_open(ObsTimeline *timeline, Oid schema)
{
	ListCell *cell;
	ListCell *other;

	obs_require_schema(schema);
	foreach(cell, find_journals(schema))
	{
		ObsJournalTable *table = obs_journal_table_open(lfirst_oid(cell), timeline->only_lists);

		if (timeline->tables != NIL)
			require_same_export(((ObsJournalTable *) linitial(timeline->tables))->layout,
								table->layout);
		foreach(other, timeline->tables)
			refuse_overlap(((ObsJournalTable *) lfirst(other))->layout, table->layout);
		table->index = list_length(timeline->tables);
		timeline->tables = lappend(timeline->tables, table);
	}
	if (timeline->tables == NIL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("schema \"%s\" has no journal table with image columns",
					   get_namespace_name(schema)));

	const ObsLayout *layout = ((ObsJournalTable *) linitial(timeline->tables))->layout;

	if (layout->geometry.type <= 2 && layout->job_date == NULL)
		obs_layout_refuse(layout, "The times of a *TYPE1 or *TYPE2 outfile need job_date_format.",
						  "Set it on every journal table.");
	timeline->export = obs_export_open(layout);
	timeline->export->of_library = true;
	timeline->committed_only = true;
}

const ObsJournalTable *
obs_library_successor(List *tables, const ObsJournalTable *table)
{
	ListCell *cell;

	foreach(cell, tables)
	{
		const ObsJournalTable *other = lfirst(cell);

		if (other->layout->valid_after == table->layout->valid_through &&
			obs_tables_share_names(table->layout, other->layout))
			return other;
	}
	return NULL;
}
