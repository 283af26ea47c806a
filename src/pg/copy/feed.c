/*
 * feed.c
 *		Hands decoded rows to core's COPY FROM.
 *
 * Core takes input only as text or in its binary format, and either would cost more than decoding
 * does. But for each row it also evaluates an expression for every column that the input lacks: the
 * column's default. So the input that core sees is an empty line for each record, with no column in
 * it, and each loaded column gets an expression that returns the reader's datum.
 *
 * This is the only file that depends on the inside of a CopyFromState.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "commands/copyfrom_internal.h"
#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "utils/backend_progress.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/compat/compat_copy.h"
#include "pg/copy/feed.h"

typedef struct Load
{
	CopyFromState core;
	ErrorContextCallback *outer_context;
	ObsFeed *feed;
	bool row_waiting;
} Load;

typedef struct LoadedColumn
{
	ExprState expression; /* first, so that it leads to the rest */
	Load *load;
	const Datum *value;
	const bool *isnull;
} LoadedColumn;

/*
 * Core's callback has no argument. A trigger can start another COPY, so this is saved around one.
 */
static Load *current_load = NULL;

static int
give_empty_line(void *buffer, int min_size, int max_size)
{
	Load *load = current_load;
	ErrorContextCallback *core_context = error_context_stack;

	if (load->row_waiting)
		elog(ERROR, "COPY asked for a record before it had taken the last one");

	/* The reader decodes ahead, so core's line number would contradict the reader's own. */
	error_context_stack = load->outer_context;
	load->row_waiting = load->feed->next(load->feed);
	error_context_stack = core_context;
	if (!load->row_waiting)
		return 0;

	load->core->bytes_processed = load->feed->record_offset;
	*(char *) buffer = '\n';
	return 1;
}

static Datum
give_column(ExprState *expression, ExprContext *context, bool *isnull)
{
	const LoadedColumn *loaded = (LoadedColumn *) expression;

	*isnull = *loaded->isnull;
	return *isnull ? (Datum) 0 : *loaded->value;
}

static Datum
give_first_column(ExprState *expression, ExprContext *context, bool *isnull)
{
	Load *load = ((LoadedColumn *) expression)->load;

	load->row_waiting = false;

	/* Core's errors then give the record's number as the line, and show no line. */
	load->core->cur_lineno = load->feed->record_number;
	load->core->line_buf_valid = false;

	/* By the lengths of the lines, core limits the memory of the rows that it buffers. */
	load->core->line_buf.len = load->feed->row_size;
	return give_column(expression, context, isnull);
}

static void
replace_input_by_expressions(Load *load)
{
	CopyFromState core = load->core;
	const ObsFeed *feed = load->feed;
	ListCell *from;
	ListCell *attnum;

	forboth(from, feed->places, attnum, core->attnumlist)
	{
		LoadedColumn *loaded = palloc0(sizeof(LoadedColumn));
		int place = lfirst_int(attnum) - 1;
		int n = core->num_defaults++;

		NodeSetTag(&loaded->expression, T_ExprState);
		loaded->expression.evalfunc =
			from == list_head(feed->places) ? give_first_column : give_column;
		loaded->load = load;
		loaded->value = &feed->values[lfirst_int(from)];
		loaded->isnull = &feed->isnull[lfirst_int(from)];
		core->defmap[n] = place;
		core->defexprs[obs_compat_default_index(n, place)] = &loaded->expression;
	}
	core->attnumlist = NIL;
	enlargeStringInfo(&core->line_buf, feed->row_size);
}

static uint64
run_core(Load *load)
{
	Load *outer_load = current_load;
	volatile uint64 rows = 0;

	current_load = load;
	load->outer_context = error_context_stack;
	PG_TRY();
	{
		rows = CopyFrom(load->core);
	}
	PG_FINALLY();
	{
		current_load = outer_load;
	}
	PG_END_TRY();
	return rows;
}

uint64
obs_feed_table(ObsFeed *feed, ParseState *pstate, Relation rel, List *where, List *options)
{
	Node *encoding = (Node *) makeString(pstrdup(GetDatabaseEncodingName()));
	Load load = {.feed = feed};

	Assert(feed->names != NIL && list_length(feed->names) == list_length(feed->places));
	load.core = BeginCopyFrom(pstate, rel, (Node *) where, NULL, false, give_empty_line,
							  feed->names, lappend(options, makeDefElem("encoding", encoding, -1)));
	replace_input_by_expressions(&load);
	if (feed->begin)
		feed->begin(feed);

	uint64 rows = run_core(&load);

	EndCopyFrom(load.core);
	return rows;
}

uint64
obs_feed_insert(ObsFeed *feed, Relation target)
{
	ParseState *pstate = make_parsestate(NULL);
	ParseNamespaceItem *table =
		addRangeTableEntryForRelation(pstate, target, RowExclusiveLock, NULL, false, false);
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach(cell, feed->names)
		columns =
			bms_add_member(columns, get_attnum(RelationGetRelid(target), strVal(lfirst(cell))) -
										FirstLowInvalidHeapAttributeNumber);
	obs_compat_require_insert(pstate, table, columns);
	return obs_feed_table(feed, pstate, target, NIL, NIL);
}
