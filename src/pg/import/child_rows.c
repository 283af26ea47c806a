/*
 * child_rows.c
 *		The tables that occurs_as 'rows' makes of a table's arrays.
 *
 * A child table reads the same file. Its rows_of names the marker of its OCCURS, and its columns
 * are the fields of the first element. Whatever else decides which records it has, and where the
 * elements lie in them, is borrowed from the main table as hidden fields.
 */
#include "postgres.h"

#include "pg/import/child_rows.h"
#include "pg/import/loan.h"
#include "pg/import/rules.h"

static bool
is_own_array(const ObsDefinitionColumn *column)
{
	return column->dimensions > 0 && !column->hidden && column->lender == NULL;
}

static const char *
choose_table_name(const ObsDefinition *main, const ObsImportRepeat *repeat, List *family)
{
	const char *stem =
		psprintf("%s_%s", main->name, obs_definition_item_name(main->request, repeat->name));
	const char *name = obs_definition_cut_name(stem, "");
	int number = 1;

	for (int i = 0; i < list_length(family); i++)
		if (strcmp(((ObsDefinition *) list_nth(family, i))->name, name) == 0)
		{
			name = obs_definition_cut_name(stem, psprintf("_%d", ++number));
			i = -1;
		}
	return name;
}

/* The number of the element at this level, after those of the levels above it. */
static void
add_element_numbers(ObsDefinition *child, const ObsDefinition *main, const ObsImportRepeat *repeat)
{
	if (repeat->outer != NULL)
		add_element_numbers(child, main, repeat->outer);

	const char *stem = obs_definition_item_name(child->request, repeat->name);
	const char *name = obs_definition_free_name(main, stem, "_n");

	for (int number = 2; obs_definition_column(child, name) != NULL; number++)
		name = obs_definition_free_name(main, psprintf("%s_%d", stem, number), "_n");

	ObsDefinitionColumn *column =
		obs_definition_add_column(child, (ObsDefinitionColumn){.name = name, .type = "integer"});

	obs_import_add_option(&column->options, "source", psprintf("element_%d", repeat->dimensions));
	obs_rules_apply_by_name(child, column);
	child->record_key = lappend(child->record_key, column);
}

static void
add_element_field(const ObsLoan *loan, const ObsDefinitionColumn *array)
{
	ObsDefinitionColumn single = *array;

	single.origin = array;
	single.dimensions = 0;
	obs_import_set_option(&single.options, "occurs", NULL);
	obs_import_set_option(&single.options, "stride", NULL);
	obs_import_set_option(&single.options, "depending_on", NULL);
	(void) obs_loan_copy(loan, &single, single.name);
}

/* Borrows what selects and measures the main table's records. */
static void
borrow_framing(const ObsLoan *loan)
{
	const char *length_column = obs_import_get_option(loan->from->options, "length_column");
	ListCell *cell;

	foreach(cell, loan->from->columns)
	{
		const ObsDefinitionColumn *column = lfirst(cell);
		const char *match = obs_import_get_option(column->options, "match");
		const char *match_not = obs_import_get_option(column->options, "match_not");
		bool is_length = length_column && strcmp(column->name, length_column) == 0;

		if ((!column->hidden && !match && !match_not && !is_length) ||
			obs_import_get_option(column->options, "from_record"))
			continue;

		ObsDefinitionColumn *copy = obs_loan_hide(loan, column);

		obs_import_set_option(&copy->options, "match", match);
		obs_import_set_option(&copy->options, "match_not", match_not);
		if (is_length)
			obs_import_set_option(&loan->into->options, "length_column", copy->name);
	}
	obs_loan_markers(loan, PG_INT32_MAX);
}

static ObsDefinition *
make_child(const ObsDefinition *main, const ObsImportRepeat *repeat, const char *name)
{
	ObsDefinition *child = palloc(sizeof(ObsDefinition));
	ObsLoan loan = {child, main};
	ListCell *cell;

	*child = *main;
	child->name = name;
	child->columns = child->messages = child->unfit = child->record_key = NIL;
	child->is_child_rows = true;

	foreach(cell, main->record_key)
	{
		const ObsDefinitionColumn *column = lfirst(cell);

		child->record_key = lappend(child->record_key, obs_definition_add_column(child, *column));
	}
	add_element_numbers(child, main, repeat);
	foreach(cell, main->columns)
	{
		const ObsDefinitionColumn *column = lfirst(cell);

		if (is_own_array(column) && column->field->repeat == repeat)
			add_element_field(&loan, column);
	}
	borrow_framing(&loan);
	obs_import_set_option(&child->options, "rows_of", obs_loan_marker(&loan, repeat)->name);
	obs_import_set_option(&child->options, "writable", NULL);
	return child;
}

static bool
is_counter(const ObsImportTable *table, const ObsImportField *field)
{
	for (const ObsImportRepeat *repeat = table->repeats; repeat != NULL; repeat = repeat->next)
		if (repeat->counter == field)
			return true;
	return false;
}

static void
remove_arrays(ObsDefinition *main)
{
	ListCell *cell;

	foreach(cell, main->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);

		if (is_own_array(column) && is_counter(main->table, column->field))
			obs_loan_make_hidden(column);
		else if (is_own_array(column))
			main->columns = foreach_delete_current(main->columns, cell);
	}
}

List *
obs_child_rows_split(ObsDefinition *definition, List *family)
{
	const ObsDefinition *above[OBS_IMPORT_MAX_DIMENSIONS + 1] = {definition};

	obs_loan_markers(&(ObsLoan){definition, definition}, PG_INT32_MAX);
	for (const ObsImportRepeat *repeat = definition->table->repeats; repeat != NULL;
		 repeat = repeat->next)
	{
		if (!repeat->has_columns)
			continue;

		ObsDefinition *child =
			make_child(definition, repeat, choose_table_name(definition, repeat, family));

		/* Each repeat comes before those within it. */
		above[repeat->dimensions] = child;
		obs_import_set_option(&child->options, "parent", above[repeat->dimensions - 1]->name);
		family = lappend(family, child);
	}
	remove_arrays(definition);
	return family;
}
