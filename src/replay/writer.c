/*
 * writer.c
 *		Checks each edit against the target, and makes it.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/instrument.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "replay/statement.h"
#include "replay/writer.h"

/*
 * Whether an index will serve depends on more than the catalog shows (its selectivity, row
 * security, partition pruning), so the pages that look-ups read are counted. A replay may read so
 * many to begin with, which lets a small job do with no index, and so many more for each look-up
 * and table.
 */
#define FREE_PAGES 200000
#define PAGES_PER_LOOKUP 64

typedef struct Writer
{
	const ObsTarget *target;
	ObsStatements statements;
	ObsRowCounts *counts;
	const ObsEdit *edit;
	int64 pages_left;
	bool is_empty; /* nothing has been inserted since a clear */
} Writer;

static char *
key_names(const ObsTarget *target)
{
	StringInfoData names;

	initStringInfo(&names);
	for (int i = 0; i < target->nkeys; i++)
		appendStringInfo(&names, "%s%s", i ? ", " : "",
						 quote_identifier(target->columns[target->keys[i]].name));
	return names.data;
}

/* "difference" is a sentence that holds values, or "". */
static void
stop_at_row(const Writer *writer, ObsStop stop, const ObsCell *key, const char *difference)
{
	const ObsTarget *target = writer->target;
	StringInfoData detail;

	initStringInfo(&detail);
	appendStringInfo(&detail, "The key is (%s) = (", key_names(target));
	for (int i = 0; i < target->nkeys; i++)
		appendStringInfo(&detail, "%s%s", i ? ", " : "",
						 obs_cell_text(&target->columns[target->keys[i]], &key[target->keys[i]]));
	appendStringInfo(&detail, ").%s", difference);
	obs_replay_stop(&writer->edit->first, stop, target->may_show_values ? detail.data : NULL);
}

static int64
pages_read(void)
{
	return pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read +
		   pgBufferUsage.local_blks_hit + pgBufferUsage.local_blks_read;
}

static uint64
look_up(Writer *writer, ObsStatement statement, const ObsCell *key)
{
	const ObsTarget *target = writer->target;

	if (writer->pages_left < 0)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("finding rows in target \"%s\" takes too long",
					   RelationGetRelationName(target->rel)),
				errdetail("No index serves the look-ups, or the journal gives one row very many "
						  "new unique values."),
				errhint("Create an index on (%s). If there is one, replay in shorter steps, each "
						"in its own transaction, with VACUUM between them.",
						key_names(target)));

	int64 start = pages_read();
	uint64 found = obs_statement_run(&writer->statements, statement, key, NULL);

	if (statement == OBS_SQL_FIND || writer->edit->clears >= OBS_FOLD_PATIENCE)
		writer->pages_left +=
			PAGES_PER_LOOKUP * list_length(target->tables) - (pages_read() - start);
	return found;
}

/* The one row with this key, or NULL. */
static ObsCell *
find_row(Writer *writer, const ObsCell *key)
{
	uint64 found = look_up(writer, OBS_SQL_FIND, key);
	ObsCell *row = NULL;

	if (found > 1)
		stop_at_row(writer, OBS_STOP_SEVERAL_ROWS, key, "");
	if (found == 1)
	{
		HeapTuple tuple = heap_copytuple(SPI_tuptable->vals[0]);

		row = palloc(writer->target->ncolumns * sizeof(ObsCell));
		for (int i = 0; i < writer->target->ncolumns; i++)
		{
			row[i].value = heap_getattr(tuple, i + 1, SPI_tuptable->tupdesc, &row[i].isnull);
			row[i].known = true;
		}
	}
	SPI_freetuptable(SPI_tuptable);
	return row;
}

static void
require_vacancy(Writer *writer, const ObsCell *key)
{
	if (look_up(writer, OBS_SQL_FIND, key) > 0)
		stop_at_row(writer, OBS_STOP_ROW_EXISTS, key, "");
	SPI_freetuptable(SPI_tuptable);
}

static ObsCell *
require_row(Writer *writer, const ObsCell *expected)
{
	ObsCell *row = find_row(writer, expected);

	if (row == NULL)
		stop_at_row(writer, OBS_STOP_NO_ROW, expected, "");
	for (int i = 0; i < writer->target->ncolumns; i++)
	{
		const ObsTargetColumn *column = &writer->target->columns[i];

		if (expected[i].known && !obs_cells_equal(column, &expected[i], &row[i]))
			stop_at_row(writer, OBS_STOP_ROW_DIFFERS, expected,
						psprintf(" Column \"%s\" is %s in the target, and %s in the journal.",
								 column->name, obs_cell_text(column, &row[i]),
								 obs_cell_text(column, &expected[i])));
	}
	return row;
}

static void
write_row(Writer *writer, ObsStatement statement, const ObsCell *key, const ObsCell *values)
{
	if (obs_statement_run(&writer->statements, statement, key, values) != 1)
		stop_at_row(writer, OBS_STOP_NOT_WRITTEN, key ? key : values, "");
	writer->is_empty = false;
}

static void
update_row(Writer *writer, const ObsCell *row, ObsCell *values)
{
	const ObsTarget *target = writer->target;
	bool sets_some = false;
	bool sets_all = false;

	obs_row_complete(target, values, row);
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (!target->columns[i].seldom_set)
			sets_some = true;
		else if (!obs_cells_equal(&target->columns[i], &row[i], &values[i]))
			sets_all = true;
	}
	if (sets_all || sets_some)
		write_row(writer, sets_all ? OBS_SQL_UPDATE_ALL : OBS_SQL_UPDATE, row, values);
}

static void
put_row(Writer *writer, const ObsEdit *edit)
{
	ObsCell *row = find_row(writer, edit->after);

	if (row)
	{
		update_row(writer, row, edit->after);
		writer->counts->updated++;
		return;
	}
	obs_edit_require_whole(writer->target, edit);
	write_row(writer, OBS_SQL_INSERT, NULL, edit->after);
	writer->counts->inserted++;
}

/* Unlike TRUNCATE, DELETE honours row security and foreign keys, and lets readers go on. */
static void
clear_table(Writer *writer)
{
	if (writer->is_empty)
		return;
	writer->counts->deleted += obs_statement_run(&writer->statements, OBS_SQL_CLEAR, NULL, NULL);
	if (look_up(writer, OBS_SQL_FIND_ANY, NULL) > 0)
		obs_replay_stop(&writer->edit->first, OBS_STOP_NOT_WRITTEN, NULL);
	SPI_freetuptable(SPI_tuptable);
	writer->is_empty = true;
}

static void
make_edit(Writer *writer, const ObsEdit *edit)
{
	ObsCell *row;

	writer->edit = edit;
	switch (edit->kind)
	{
		case OBS_EDIT_INSERT:
			require_vacancy(writer, edit->after);
			write_row(writer, OBS_SQL_INSERT, NULL, edit->after);
			break;
		case OBS_EDIT_UPDATE:
			row = require_row(writer, edit->before);
			if (obs_edit_changes_key(writer->target, edit))
				require_vacancy(writer, edit->after);
			update_row(writer, row, edit->after);
			break;
		case OBS_EDIT_PUT:
			put_row(writer, edit);
			break;
		case OBS_EDIT_DELETE:
			write_row(writer, OBS_SQL_DELETE, require_row(writer, edit->before), NULL);
			break;
		case OBS_EDIT_CLEAR:
			clear_table(writer);
			break;
		case OBS_EDIT_VACANCY:
			require_vacancy(writer, edit->after);
			break;
		case OBS_EDIT_ARRIVAL:
			elog(ERROR, "an arrival is not an edit to make");
	}
}

void
obs_write_edits(const ObsTarget *target, ObsFold *fold, ObsRowCounts *counts)
{
	Writer writer = {
		.target = target, .statements = {target}, .counts = counts, .pages_left = FREE_PAGES};
	ObsEdit *edit;

	SPI_connect();

	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "journal edit", ALLOCSET_DEFAULT_SIZES);

	MemoryContextSwitchTo(scratch);
	while ((edit = obs_fold_next(fold)) != NULL)
	{
		ObsEntryContext context;

		obs_entry_context_push(&context, &edit->first, &edit->last);
		make_edit(&writer, edit);
		obs_entry_context_pop(&context);
		MemoryContextReset(scratch);
	}
	SPI_finish();
}
