/*
 * request_lists.c
 *		The import options whose values are lists of "name=value,...": match, record_types and
 *		parents.
 *
 * Values are kept as they were written, with their quotes, since they become the options of columns
 * and only a field can say what they mean.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/import/definition.h"
#include "pg/import/request_lists.h"
#include "pg/layout/option_list.h"

#define MOST_RECORD_TYPES 1000

/* How many bytes come before the first "mark" that is outside double quotes. */
static size_t
span_unquoted(const char *text, char mark)
{
	bool quoted = false;
	size_t length = 0;

	for (; text[length] != '\0' && (quoted || text[length] != mark); length++)
		quoted ^= text[length] == '"';
	return length;
}

/* The pieces between the marks, without blanks around them. A last mark may end the text. */
static List *
split(const char *text, char mark)
{
	List *pieces = NIL;

	do
	{
		size_t length = span_unquoted(text, mark);

		pieces = lappend(pieces, obs_trimmed(pnstrdup(text, length)));
		text += length + (text[length] == mark);
	} while (text[strspn(text, " \t\r\n")] != '\0');
	return pieces;
}

List *
obs_import_parse_matches(const char *option, const char *value)
{
	List *matches = NIL;
	ListCell *cell;

	foreach(cell, split(value, ';'))
	{
		const char *condition = lfirst(cell);
		ObsImportMatch *match = palloc(sizeof(ObsImportMatch));
		ObsListItem field;

		(void) obs_list_parse_condition(option, condition, &field);
		if (field.negated)
			obs_refuse_option_value(option, condition, "The form is name=value,value,...");
		match->field = field.text;
		/* The name's quotes, if it has any, come first; it may hold a "=" only within them. */
		match->values = obs_trimmed(field.quoted ? condition + span_unquoted(condition, '=') + 1
												 : strchr(condition, '=') + 1);
		matches = lappend(matches, match);
	}
	return matches;
}

static int
find_type(List *types, const char *name)
{
	const char *folded = obs_definition_fold(name);

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < list_length(types); i++)
		if (strcmp(obs_definition_fold(((ObsRecordType *) list_nth(types, i))->name), folded) == 0)
			return i;
	return -1;
}

static List *
parse_record_types(const char *value)
{
	List *matches = obs_import_parse_matches("record_types", value);
	List *types = NIL;
	bool has_other = false;
	ListCell *cell;

	if (list_length(matches) > MOST_RECORD_TYPES)
		obs_refuse_option_value("record_types", "...",
								psprintf("It can list at most %d types.", MOST_RECORD_TYPES));
	foreach(cell, matches)
	{
		const ObsImportMatch *match = lfirst(cell);
		ObsRecordType *type = palloc(sizeof(ObsRecordType));
		ListCell *item;

		*type = (ObsRecordType){.name = match->field, .parent = -1};
		foreach(item, split(match->values, ','))
			if (pg_strcasecmp(lfirst(item), "other") == 0)
				type->is_other = true;
			else
				type->values = lappend(type->values, lfirst(item));

		if (find_type(types, type->name) >= 0)
			obs_refuse_option_value(
				"record_types", value,
				psprintf("It names %s twice. List a type's values once, with commas.", type->name));
		if (has_other && type->is_other)
			obs_refuse_option_value("record_types", value,
									"Only one type can have the value other.");
		has_other |= type->is_other;
		types = lappend(types, type);
	}
	return types;
}

static int
require_type(List *types, const char *name, const char *parents)
{
	int index = find_type(types, name);

	if (index < 0)
		obs_refuse_option_value("parents", parents,
								psprintf("%s is not among the record_types.", name));
	return index;
}

/* The values of the match are "PARENT" or "PARENT(FIELD, ...)". */
static void
add_parent(List *types, const ObsImportMatch *match, const char *parents)
{
	int index = require_type(types, match->field, parents);
	ObsRecordType *child = list_nth(types, index);
	const char *fields = strchr(match->values, '(');
	ListCell *cell;

	if (child->parent >= 0)
		obs_refuse_option_value("parents", parents,
								psprintf("%s can have only one parent.", child->name));
	if (fields != NULL && fields[strlen(fields) - 1] != ')')
		obs_refuse_option_value("parents", parents,
								"The form is child=parent(field,field,...);child=...");
	child->parent = require_type(
		types, obs_trimmed(pnstrdup(match->values, strcspn(match->values, "("))), parents);

	/* There was no circle before, so any now goes through this child. */
	for (int i = child->parent; i >= 0; i = ((ObsRecordType *) list_nth(types, i))->parent)
		if (i == index)
			obs_refuse_option_value("parents", parents,
									psprintf("%s would be its own ancestor.", child->name));

	if (fields != NULL)
		foreach(cell, obs_list_parse("parents", pnstrdup(fields + 1, strlen(fields) - 2)))
			child->parent_fields =
				lappend(child->parent_fields, ((ObsListItem *) lfirst(cell))->text);
}

List *
obs_import_parse_types(const char *record_types, const char *parents)
{
	List *types = parse_record_types(record_types);
	ListCell *cell;

	if (parents != NULL)
		foreach(cell, obs_import_parse_matches("parents", parents))
			add_parent(types, lfirst(cell), parents);
	return types;
}
