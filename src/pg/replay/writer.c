/*
 * writer.c
 *		Checks an edit against its target, and makes it.
 *
 * Before a row is written it is looked up by its key. An insert must find no row, and an update or
 * a delete must find one that equals the journal's before-image. Anything else means that the
 * target is out of step with the journal, and stops the replay. So does a write that a trigger, a
 * rule or a policy passes over.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/instrument.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "pg/replay/postponed.h"
#include "pg/replay/statement.h"
#include "pg/replay/writer.h"
#include "pg/value/guard.h"

/*
 * Whether an index will serve depends on more than the catalog shows (its selectivity, row
 * security, partition pruning), so the pages that look-ups read are counted against an allowance.
 * It starts at FREE_PAGES, which lets a small job do with no index, and each look-up adds
 * PAGES_PER_LOOKUP for each of the target's tables.
 */
#define FREE_PAGES 200000
#define PAGES_PER_LOOKUP 64

typedef struct ObsWriter
{
	const ObsTarget *target;
	ObsStatements statements;
	ObsRowCounts *counts;
	const ObsEdit *edit;
	int64 pages_left;
	int64 rows_changed;		  /* updated or deleted by the replay's own statements */
	const ObsMember *emptied; /* by the last clear, unless a row has been written since */
	bool warned_of_spelling;
	bool warned_of_kept_rows;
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
static void __attribute__((noreturn))
stop_at_row(const Writer *writer, ObsStop stop, const ObsRowValue *key, const char *difference)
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

/* Runs one of the two queries, and leaves its rows in SPI_tuptable. */
static uint64
look_up(Writer *writer, ObsStatement statement, const ObsRowValue *row)
{
	const ObsTarget *target = writer->target;
	bool by_key = statement == OBS_SQL_FIND;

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
	uint64 found =
		obs_statement_run(&writer->statements, statement, by_key ? row : NULL, by_key ? NULL : row);

	/* The check after a clear has to read the table, and is charged only when clears are many. */
	if (by_key || writer->edit->clears >= OBS_FOLD_PATIENCE)
		writer->pages_left +=
			PAGES_PER_LOOKUP * list_length(target->tables) - (pages_read() - start);
	return found;
}

/* The one row with this key, or NULL. */
static ObsRowValue *
find_row(Writer *writer, const ObsRowValue *key)
{
	uint64 found = look_up(writer, OBS_SQL_FIND, key);
	ObsRowValue *row = NULL;

	if (found > 1)
		stop_at_row(writer, OBS_STOP_SEVERAL_ROWS, key, "");
	if (found == 1)
	{
		HeapTuple tuple = heap_copytuple(SPI_tuptable->vals[0]);

		row = palloc(writer->target->ncolumns * sizeof(ObsRowValue));
		for (int i = 0; i < writer->target->ncolumns; i++)
		{
			row[i].value = heap_getattr(tuple, i + 1, SPI_tuptable->tupdesc, &row[i].isnull);
			row[i].known = true;
		}
	}
	SPI_freetuptable(SPI_tuptable);
	return row;
}

static bool
has_row(Writer *writer, ObsStatement statement, const ObsRowValue *row)
{
	uint64 found = look_up(writer, statement, row);

	SPI_freetuptable(SPI_tuptable);
	return found > 0;
}

static void
require_vacancy(Writer *writer, const ObsRowValue *key)
{
	if (has_row(writer, OBS_SQL_FIND, key))
		stop_at_row(writer, OBS_STOP_ROW_EXISTS, key, "");
}

/*
 * The target has 'smith' where the journal has 'SMITH', and takes them for equal. The edit replaces
 * or deletes the row, so the replay can go on, but other rows may differ in the same way.
 */
static void
warn_of_spelling(Writer *writer, const ObsTargetColumn *column)
{
	if (writer->warned_of_spelling)
		return;
	writer->warned_of_spelling = true;
	ereport(WARNING,
			errmsg("column \"%s\" of target \"%s\" is spelled differently from the journal's image",
				   column->name, RelationGetRelationName(writer->target->rel)),
			errdetail("The column's type or collation takes the two for equal, so the change was "
					  "applied."),
			errhint("Other rows may differ from the file in the same way. Compare the target with "
					"a new snapshot."));
}

/* The target's row with the key of "expected", which must also have its other known values. */
static ObsRowValue *
require_row(Writer *writer, const ObsRowValue *expected)
{
	ObsRowValue *row = find_row(writer, expected);

	if (row == NULL)
		stop_at_row(writer, OBS_STOP_NO_ROW, expected, "");
	for (int i = 0; i < writer->target->ncolumns; i++)
	{
		const ObsTargetColumn *column = &writer->target->columns[i];

		if (!expected[i].known || (column->in_key && column->is_label && row[i].isnull) ||
			obs_cells_alike(column, &expected[i], &row[i]))
			continue;
		if (obs_cells_equal(column, &expected[i], &row[i]))
			warn_of_spelling(writer, column);
		else
			stop_at_row(writer, OBS_STOP_ROW_DIFFERS, expected,
						psprintf(" Column \"%s\" is %s in the target, and %s in the journal.",
								 column->name, obs_cell_text(column, &row[i]),
								 obs_cell_text(column, &expected[i])));
	}
	return row;
}

static void
write_row(Writer *writer, ObsStatement statement, const ObsRowValue *key, const ObsRowValue *values)
{
	if (obs_statement_run(&writer->statements, statement, key, values) != 1)
		stop_at_row(writer, OBS_STOP_NOT_WRITTEN, key ? key : values, "");
	writer->rows_changed += statement != OBS_SQL_INSERT;
	writer->emptied = NULL;
}

/*
 * Whether an update must set a key or identity column. It must if the journal changes the value in
 * any way, even to an equal one. If the journal does not, the target may keep a value that is
 * alike, since a foreign key would take 1.0 becoming 1.00 for a new key.
 */
static bool
must_set(const Writer *writer, const ObsRowValue *row, int index)
{
	const ObsTargetColumn *column = &writer->target->columns[index];
	const ObsRowValue *before = writer->edit->before;
	const ObsRowValue *value = &writer->edit->after[index];

	if (before && before[index].known && obs_cells_identical(column, &before[index], value))
		return !obs_cells_alike(column, &row[index], value);
	return !obs_cells_identical(column, &row[index], value);
}

/* Writes the edit's new values over "row", which is what the target has now. */
static void
update_row(Writer *writer, const ObsRowValue *row)
{
	const ObsTarget *target = writer->target;
	ObsRowValue *values = writer->edit->after;
	bool sets_some = false;
	bool sets_all = false;

	obs_row_complete(target, values, row);
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (!target->columns[i].seldom_set)
			sets_some = true;
		else if (must_set(writer, row, i))
			sets_all = true;
	}
	if (sets_all || sets_some)
		write_row(writer, sets_all ? OBS_SQL_UPDATE_ALL : OBS_SQL_UPDATE, row, values);
}

static void
put_row(Writer *writer, const ObsEdit *edit)
{
	ObsRowValue *row = find_row(writer, edit->after);

	if (row)
	{
		update_row(writer, row);
		writer->counts->updated++;
		return;
	}
	obs_edit_require_whole(writer->target, edit);
	write_row(writer, OBS_SQL_INSERT, NULL, edit->after);
	writer->counts->inserted++;
}

/*
 * A clear keeps the rows that have another value in a member column. Where that column is only a
 * label, they may not be another member's at all: the constant could be the date of a load.
 */
static void
warn_of_kept_rows(Writer *writer, const ObsRowValue *member)
{
	const ObsTarget *target = writer->target;
	ObsRowValue *unlabelled = palloc(target->ncolumns * sizeof(ObsRowValue));
	StringInfoData labels;

	initStringInfo(&labels);
	for (int i = 0; i < target->ncolumns; i++)
	{
		unlabelled[i] = member[i];
		if (!member[i].known || !target->columns[i].is_label)
			continue;
		unlabelled[i].known = false;
		appendStringInfo(&labels, "%s\"%s\"", labels.len ? " or " : "", target->columns[i].name);
	}
	if (labels.len == 0 || !has_row(writer, OBS_SQL_FIND_ANY, unlabelled))
		return;
	writer->warned_of_kept_rows = true;
	ereport(WARNING,
			errmsg("a clear kept the rows of target \"%s\" that have another value in %s",
				   RelationGetRelationName(target->rel), labels.data),
			errdetail("They were taken for the rows of another member."),
			errhint("If they are, make the column part of the target's primary key or of a unique "
					"index. If not, delete them, and drop the column from the journal table."));
}

/* Unlike TRUNCATE, DELETE honours row security and foreign keys, and lets readers go on. */
static void
clear_rows(Writer *writer, const ObsEdit *edit)
{
	if (writer->emptied == edit->member && !writer->target->is_shared)
		return;

	uint64 deleted = obs_statement_run(&writer->statements, OBS_SQL_CLEAR, NULL, edit->before);

	writer->counts->deleted += deleted;
	writer->rows_changed += deleted;
	if (has_row(writer, OBS_SQL_FIND_ANY, edit->before))
		obs_replay_stop(&edit->first, OBS_STOP_NOT_WRITTEN, NULL);
	if (!writer->warned_of_kept_rows)
		warn_of_kept_rows(writer, edit->before);
	writer->emptied = edit->member;
}

static void
make_edit(void *argument)
{
	const ObsEdit *edit = argument;
	Writer *writer = edit->target->writer;
	ObsRowValue *row;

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
			update_row(writer, row);
			break;
		case OBS_EDIT_PUT:
			put_row(writer, edit);
			break;
		case OBS_EDIT_DELETE:
			write_row(writer, OBS_SQL_DELETE, require_row(writer, edit->before), NULL);
			break;
		case OBS_EDIT_CLEAR:
			clear_rows(writer, edit);
			break;
		case OBS_EDIT_VACANCY:
			require_vacancy(writer, edit->after);
			break;
		case OBS_EDIT_ARRIVAL:
			elog(ERROR, "an arrival is not an edit to make");
	}
}

void
obs_writer_begin(ObsTarget *target)
{
	target->writer = palloc(sizeof(Writer));
	*target->writer = (Writer){target, {target}, &target->counts, .pages_left = FREE_PAGES};
}

void
obs_write_edit(const ObsEdit *edit)
{
	ObsTarget *target = edit->target;
	ObsEntryContext context;

	if (target->postponed)
		obs_postponed_set_entry(target->postponed, &edit->last);
	obs_entry_context_push(&context, &edit->first, &edit->last);
	if (!edit->accepted)
		make_edit(unconstify(ObsEdit *, edit));
	else if (obs_guard_call(make_edit, unconstify(ObsEdit *, edit), true) == NULL)
		obs_count_edit(&target->counts, edit->kind);
	obs_entry_context_pop(&context);
}

bool
obs_writer_is_empty(const ObsTarget *target)
{
	uint64 found = obs_statement_run(&target->writer->statements, OBS_SQL_FIND_ANY, NULL, NULL);

	SPI_freetuptable(SPI_tuptable);
	return found == 0;
}

bool
obs_writer_is_vacant(const ObsEdit *edit)
{
	return !has_row(edit->target->writer, OBS_SQL_FIND, edit->after);
}

void
obs_writer_note_insert(const ObsTarget *target)
{
	target->writer->emptied = NULL;
}

int64
obs_writer_end(const ObsTarget *target)
{
	obs_statements_free(&target->writer->statements);
	return target->writer->rows_changed;
}
