/*
 * loan.c
 *		Columns that one imported table takes from another, or needs without showing them.
 *
 * The options that name other columns may be the importer's or the user's, so they are read back
 * from their text, as a scan would read them, and written again with the names of the copies.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/import/columns.h"
#include "pg/import/loan.h"

/* A name that the lender lacks is left for the check of the whole table to refuse. */
static const char *
borrow_name(const ObsLoan *loan, const ObsListItem *name)
{
	const ObsDefinitionColumn *column = obs_definition_column(loan->from, name->text);

	if (column == NULL && !name->quoted)
		column = obs_definition_column(
			loan->from, downcase_identifier(name->text, (int) strlen(name->text), false, false));
	return obs_list_quote(column != NULL ? obs_loan_hide(loan, column)->name : name->text);
}

static void
redirect_list(const ObsLoan *loan, ObsDefinitionColumn *copy, const char *option)
{
	const char *value = obs_import_get_option(copy->options, option);
	ObsListItem whole = {unconstify(char *, value), true};
	StringInfoData names;
	ListCell *cell;

	if (value == NULL)
		return;
	initStringInfo(&names);
	foreach(cell, obs_definition_column(loan->from, value) ? list_make1(&whole)
														   : obs_list_parse(option, value))
		appendStringInfo(&names, "%s%s", names.len > 0 ? "," : "", borrow_name(loan, lfirst(cell)));
	obs_import_set_option(&copy->options, option, names.data);
}

static void
redirect_only_if(const ObsLoan *loan, ObsDefinitionColumn *copy)
{
	const char *value = obs_import_get_option(copy->options, "only_if");
	const char *values = value;
	ObsListItem name;

	if (value == NULL)
		return;
	(void) obs_list_parse_condition("only_if", value, &name);
	for (bool quoted = false; (quoted && name.quoted) || *values != '='; values++)
		quoted ^= *values == '"';
	if (!name.quoted && values > value && values[-1] == '!')
	{
		name.text = obs_trimmed(pnstrdup(value, values - 1 - value));
		name.negated = true;
	}
	obs_import_set_option(
		&copy->options, "only_if",
		psprintf("%s%s%s", borrow_name(loan, &name), name.negated ? "!" : "", values));
}

static const void *
origin_of(const ObsDefinitionColumn *column)
{
	return column->origin != NULL ? column->origin : column;
}

/* The copy is in the list before its options are redirected, so a circle of them ends. */
ObsDefinitionColumn *
obs_loan_copy(const ObsLoan *loan, const ObsDefinitionColumn *column, const char *name)
{
	ObsDefinitionColumn *copy = obs_definition_add_column(loan->into, *column);

	check_stack_depth();
	copy->name = name;
	copy->origin = origin_of(column);
	copy->lender = loan->from;
	copy->is_added = false;
	obs_import_set_option(&copy->options, "match", NULL);
	obs_import_set_option(&copy->options, "match_not", NULL);
	if (!obs_import_get_option(copy->options, "syntax") &&
		!obs_import_get_option(copy->options, "source") &&
		!obs_import_get_option(copy->options, "constant"))
		obs_import_set_option(&copy->options, "source", column->name);
	if (loan->from_record && !obs_import_get_option(copy->options, "constant"))
	{
		obs_import_set_option(&copy->options, "from_record", loan->from_record);
		obs_import_set_option(&copy->options, "across", loan->across);
	}
	if (loan->into != loan->from)
	{
		redirect_list(loan, copy, "depending_on");
		redirect_list(loan, copy, "length_from");
		redirect_only_if(loan, copy);
	}
	loan->into->needs_checking = true;
	return copy;
}

static ObsDefinitionColumn *
find_hidden(const ObsLoan *loan, const void *origin)
{
	ListCell *cell;

	foreach(cell, loan->into->columns)
	{
		ObsDefinitionColumn *column = lfirst(cell);
		const char *from_record = obs_import_get_option(column->options, "from_record");

		if (column->hidden && origin_of(column) == origin &&
			(from_record && loan->from_record ? strcmp(from_record, loan->from_record) == 0
											  : from_record == loan->from_record))
			return column;
	}
	return NULL;
}

void
obs_loan_make_hidden(ObsDefinitionColumn *column)
{
	const ObsColumnDefinition *element =
		obs_definition_resolve_column(&(ObsDefinitionColumn){.type = column->type});
	int32 typmod = element->typmod;
	Oid base = getBaseTypeAndTypmod(element->typid, &typmod);

	if (element->typid >= FirstNormalObjectId)
		column->type = base < FirstNormalObjectId ? format_type_with_typemod(base, typmod)
					   : type_is_array(base)	  ? "text[]"
												  : "text";
	column->hidden = true;
	column->not_null = false;
	column->collation = column->comment = NULL;
}

ObsDefinitionColumn *
obs_loan_hide(const ObsLoan *loan, const ObsDefinitionColumn *column)
{
	ObsDefinitionColumn *copy = find_hidden(loan, origin_of(column));
	ObsDefinitionColumn hidden = *column;

	if (copy != NULL)
		return copy;
	hidden.origin = origin_of(column);
	obs_loan_make_hidden(&hidden);
	return obs_loan_copy(
		loan, &hidden,
		obs_definition_free_name(loan->into, column->name, column->hidden ? "" : " (hidden)"));
}

ObsDefinitionColumn *
obs_loan_marker(const ObsLoan *loan, const ObsImportRepeat *repeat)
{
	ObsDefinitionColumn marker = {
		.name = obs_definition_cut_name(obs_definition_item_name(loan->into->request, repeat->name),
										" (element)"),
		.type = "bytea",
		.dimensions = repeat->dimensions,
		.hidden = true,
		.origin = repeat};

	obs_import_add_option(&marker.options, "syntax", "bytes");
	obs_import_add_option(&marker.options, "offset", psprintf("%d", repeat->offset));
	obs_import_add_option(&marker.options, "length", "1");
	obs_definition_set_dimensions(loan->from, &marker, repeat);
	if (loan->from_record == NULL)
		obs_import_set_option(&marker.options, "only_if", loan->from->only_if);
	return obs_loan_hide(loan, &marker);
}

void
obs_loan_markers(const ObsLoan *loan, int before)
{
	bool moves_fields = !loan->from->request->options.odo_fixed;
	ListCell *cell;

	for (const ObsImportRepeat *repeat = loan->from->table->repeats;
		 repeat != NULL && repeat->offset < before; repeat = repeat->next)
		if (repeat->varies && (moves_fields || repeat->has_columns))
			(void) obs_loan_marker(loan, repeat);

	/* The option columns can declare an array that the layout does not know. */
	foreach(cell, loan->into != loan->from ? loan->from->columns : NIL)
	{
		const ObsDefinitionColumn *column = lfirst(cell);

		if (column->dimensions == 0 && obs_import_get_option(column->options, "depending_on") &&
			!obs_import_get_option(column->options, "from_record"))
			(void) obs_loan_hide(loan, column);
	}
}
