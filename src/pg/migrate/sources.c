/*
 * sources.c
 *		The tables of a migration, their files, and the order in which they are loaded.
 *
 * Tables that are left out of the call are found too, since they claim records of the same files.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <time.h>

#include "access/table.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/layout/build.h"
#include "pg/layout/privileges.h"
#include "pg/migrate/sources.h"
#include "pg/migrate/step.h"
#include "pg/storage/pattern.h"
#include "pg/storage/program.h"

/* A file's times may be as coarse as this many seconds, so a newer one can change unseen. */
#define COARSEST_FILE_TIME 2

typedef struct Search
{
	ObsMigration *migration;
	List *const *names;
	ObsMigrationTable *table;
} Search;

/* The result is stored in obs_loads, so a later release must compute the same. */
char *
obs_definition_hash(Oid relid)
{
	obs_sql(
		"SELECT encode(sha256(convert_to(concat("
		" ARRAY(SELECT DISTINCT ON (split_part(option, '=', 1) COLLATE \"C\") option"
		"  FROM unnest(ftoptions || srvoptions) WITH ORDINALITY AS given (option, place)"
		"  WHERE split_part(option, '=', 1) NOT IN ('filename', 'program', 'compression', 'key',"
		"   'parameters', 'parent', 'on_error', 'reject_limit', 'log_verbosity', 'writable')"
		"  ORDER BY split_part(option, '=', 1) COLLATE \"C\", place),"
		" ARRAY(SELECT (attname, typname, atttypmod, attnotnull, ARRAY(SELECT option"
		"   FROM unnest(attfdwoptions) AS option ORDER BY option COLLATE \"C\"))"
		"  FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type ON pg_type.oid = atttypid"
		"  WHERE attrelid = ftrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)"
		"), 'UTF8')), 'hex') FROM pg_catalog.pg_foreign_table"
		" JOIN pg_catalog.pg_foreign_server ON pg_foreign_server.oid = ftserver"
		" WHERE ftrelid = %u",
		relid);
	return obs_sql_text(0, 0);
}

const ObsField *
obs_file_name_field(const ObsLayout *layout)
{
	for (int i = 0; layout->options.program == NULL && i < layout->nfields; i++)
		if (layout->fields[i].origin == OBS_FROM_FILE_NAME)
			return &layout->fields[i];
	return NULL;
}

static ObsMigrationTable *
find_table(const ObsMigration *migration, const char *name)
{
	ListCell *cell;

	foreach(cell, migration->tables)
		if (strcmp(((ObsMigrationTable *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

static void
add_table(ObsMigration *migration, Oid relid, bool wanted)
{
	ObsMigrationTable *table = palloc0(sizeof(ObsMigrationTable));

	obs_options_of_table(&table->options, relid, NIL);
	if (table->options.format == OBS_FORMAT_JOURNAL ||
		(table->options.filename == NULL && table->options.program == NULL))
		return;
	table->relid = relid;
	table->name = get_rel_name(relid);
	table->target_name = psprintf("%s.%s", migration->schema, quote_identifier(table->name));
	table->target = get_relname_relid(table->name, migration->target);
	table->wanted = wanted;
	table->is_pattern = table->options.filename && obs_file_is_pattern(table->options.filename);
	migration->tables = lappend(migration->tables, table);
}

static void
list_tables(void *argument)
{
	const Search *search = argument;
	ObsMigration *migration = search->migration;
	uint64 count = obs_sql("SELECT oid FROM pg_catalog.pg_class WHERE relnamespace = %u"
						   " AND relkind = 'f' ORDER BY relname",
						   migration->source);
	MemoryContext caller = MemoryContextSwitchTo(migration->context);
	ListCell *cell;

	for (uint64 i = 0; i < count; i++)
		if (obs_is_obs_table((Oid) obs_sql_int(i, 0)))
			add_table(migration, (Oid) obs_sql_int(i, 0), search->names == NULL);
	MemoryContextSwitchTo(caller);

	foreach(cell, search->names ? *search->names : NIL)
	{
		ObsMigrationTable *table = find_table(migration, lfirst(cell));

		if (table == NULL)
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_TABLE),
					 errmsg("schema \"%s\" has no table \"%s\" to migrate",
							get_namespace_name(migration->source), (char *) lfirst(cell)),
					 errdetail("It must be a foreign table of obs_fdw that has a filename or "
							   "a program, and is no journal.")));
		table->wanted = true;
	}
	if (migration->tables == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("schema \"%s\" has no table to migrate",
							   get_namespace_name(migration->source)),
						errdetail("Journals, and tables with no filename or program, are left "
								  "out.")));
}

static void
add_load(ObsMigrationTable *table, ObsFileName *file, const char *identity, const char *stamp)
{
	ObsLoad *load = palloc(sizeof(ObsLoad));

	*load = (ObsLoad){table, obs_file_label(file->name), file, identity, stamp};
	table->loads = lappend(table->loads, load);
}

/* A file that cannot be looked at is there all the same, and opening it will say what is wrong. */
static void
add_file(ObsMigrationTable *table, ObsFileName *file)
{
	char real_path[PATH_MAX];
	struct stat status;

	if (stat(file->name, &status) != 0 || realpath(file->name, real_path) == NULL)
	{
		if (errno != ENOENT)
			add_load(table, file, file->name, NULL);
		return;
	}
	add_load(table, file, pstrdup(real_path),
			 time(NULL) <= status.st_ctime + COARSEST_FILE_TIME
				 ? NULL
				 : psprintf("%llu:%llu:%lld:%lld.%09ld", (unsigned long long) status.st_dev,
							(unsigned long long) status.st_ino, (long long) status.st_size,
							(long long) status.st_ctime, status.st_ctim.tv_nsec));
}

/* A program runs once in a call, for all the tables that name it. */
static void
add_program(ObsMigration *migration, ObsMigrationTable *table)
{
	ObsFileName *output = NULL;
	ListCell *cell;

	foreach(cell, migration->programs)
		if (strcmp(((ObsFileName *) lfirst(cell))->name, table->options.program) == 0)
			output = lfirst(cell);
	if (output == NULL)
	{
		output = palloc0(sizeof(ObsFileName));
		output->name = table->options.program;
		output->program = obs_program_create(output->name, OBS_KEEP_UNTIL_CLOSED);
		migration->programs = lappend(migration->programs, output);
	}
	add_load(table, output, psprintf("|%s", output->name), NULL);
}

static void
open_table(void *argument)
{
	const Search *search = argument;
	ObsMigrationTable *table = search->table;
	Relation rel = table_open(table->relid, AccessShareLock);
	const char *definition = obs_definition_hash(table->relid);
	MemoryContext caller = MemoryContextSwitchTo(search->migration->context);
	ListCell *cell;

	if (table->wanted)
		obs_require_select(table->relid);

	/* The check goes on after any bad value, whatever the table's on_error says. */
	const ObsLayout *layout = obs_layout_build(
		rel, list_make1(makeDefElem("on_error", (Node *) makeString("ignore"), -1)));

	if (table->wanted)
		(void) obs_layout_key_names(layout);

	/* No match is no error here, but a folder that cannot be searched is. */
	if (table->is_pattern)
		list_free_deep(obs_pattern_match(table->options.filename, false));
	if (table->options.program)
		add_program(search->migration, table);
	else
		foreach(cell, obs_file_expand(table->options.filename, true))
			add_file(table, lfirst(cell));
	table->definition = pstrdup(definition);
	table->layout = layout;
	MemoryContextSwitchTo(caller);
	table_close(rel, NoLock);
}

static int
compare_depths(const ListCell *a, const ListCell *b)
{
	const ObsMigrationTable *tables[] = {lfirst(a), lfirst(b)};

	return tables[0]->depth != tables[1]->depth ? tables[0]->depth - tables[1]->depth
												: strcmp(tables[0]->name, tables[1]->name);
}

/*
 * "edges" has each child followed by a parent. Tables in a circle keep getting deeper, so the
 * number of rounds is limited; their order then means nothing.
 */
static void
deepen_children(List *edges, int ntables)
{
	bool changed = true;

	for (int round = 0; changed && round < ntables; round++)
	{
		changed = false;
		for (int i = 0; i < list_length(edges); i += 2)
		{
			ObsMigrationTable *child = list_nth(edges, i);
			const ObsMigrationTable *parent = list_nth(edges, i + 1);

			changed |= child->depth <= parent->depth;
			child->depth = Max(child->depth, parent->depth + 1);
		}
	}
}

/* Parents are those of the option parent, and those of the foreign keys that the targets have. */
static void
order_tables(void *argument)
{
	ObsMigration *migration = argument;
	uint64 count = obs_sql("SELECT child.relname, parent.relname FROM pg_catalog.pg_constraint"
						   " JOIN pg_catalog.pg_class child ON child.oid = conrelid"
						   " JOIN pg_catalog.pg_class parent ON parent.oid = confrelid"
						   " WHERE child.relnamespace = %u AND parent.relnamespace = %u"
						   " AND conrelid <> confrelid",
						   migration->target, migration->target);
	List *edges = NIL;
	ListCell *cell;

	for (uint64 i = 0; i < count; i++)
	{
		ObsMigrationTable *child = find_table(migration, obs_sql_text(i, 0));
		ObsMigrationTable *parent = find_table(migration, obs_sql_text(i, 1));

		if (child && parent)
			edges = lappend(lappend(edges, child), parent);
	}
	foreach(cell, migration->tables)
	{
		ObsMigrationTable *table = lfirst(cell);

		table->depth = table->layout ? list_length(table->layout->parent_rules) : 0;
		table->parent = table->options.parent ? find_table(migration, table->options.parent) : NULL;
		if (table->parent == table)
			table->parent = NULL;
		if (table->parent)
			edges = lappend(lappend(edges, table), table->parent);
	}
	deepen_children(edges, list_length(migration->tables));
	list_sort(migration->tables, compare_depths);
}

void
obs_find_sources(ObsMigration *migration, List *const *names)
{
	Search search = {migration, names};
	ListCell *cell;

	obs_step(list_tables, &search);
	foreach(cell, migration->tables)
	{
		search.table = lfirst(cell);

		const ErrorData *error = obs_step_try(open_table, &search);

		if (error)
			search.table->problem = obs_error_text(error);
	}
	obs_step(order_tables, migration);
}

static int
compare_files(const ListCell *a, const ListCell *b)
{
	const ObsLoad *loads[] = {lfirst(a), lfirst(b)};
	int order = strcmp(loads[0]->identity, loads[1]->identity);

	if (order == 0)
		order = compare_depths(&list_make_ptr_cell(loads[0]->table),
							   &list_make_ptr_cell(loads[1]->table));
	return order != 0 ? order : strcmp(loads[0]->name, loads[1]->name);
}

List *
obs_loads_by_file(const ObsMigration *migration)
{
	List *all = NIL;
	List *files = NIL;
	const char *identity = "";
	ListCell *table;
	ListCell *cell;

	foreach(table, migration->tables)
		foreach(cell, ((ObsMigrationTable *) lfirst(table))->loads)
			if (((ObsLoad *) lfirst(cell))->file)
				all = lappend(all, lfirst(cell));
	list_sort(all, compare_files);
	foreach(cell, all)
	{
		ObsLoad *load = lfirst(cell);

		if (files == NIL || strcmp(load->identity, identity) != 0)
			files = lappend(files, NIL);
		llast(files) = lappend(llast(files), load);
		identity = load->identity;
	}
	return files;
}
