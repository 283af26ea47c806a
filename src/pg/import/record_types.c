/*
 * record_types.c
 *		The tables of one file with several types of record, and the ties between them.
 *
 * Every table gets the same hidden copy of the type field, since a table's own columns may lack it,
 * and a user may drop or retype them. That copy has the table's match, and from_record and across
 * name it. Children then borrow the fields of their parents, from the top of each family down.
 *
 * With record_format 'computed', a scan must also know how long the records of every other type
 * are. So each field gets an only_if for its type, and each table borrows the others' markers and a
 * last byte of theirs.
 */
#include "postgres.h"

#include "pg/import/columns.h"
#include "pg/import/loan.h"
#include "pg/import/record_types.h"
#include "pg/import/rules.h"

typedef struct Family
{
	const ObsImportRequest *request;
	List *members;		   /* a definition for each type */
	List *values;		   /* for each type, its values as match takes them */
	const char *type_name; /* of the hidden field, as an item of a list */
} Family;

static const ObsRecordType *
type_at(const Family *family, int index)
{
	return list_nth(family->request->record_types, index);
}

/* A level-88 name stands for its values. Anything else is a value itself. */
static const char *
expand_value(ObsDefinition *definition, const char *value)
{
	const char *folded = obs_definition_fold(value);
	const char *found = NULL;

	for (const ObsImportCondition *condition = definition->table->conditions; condition != NULL;
		 condition = condition->next)
	{
		if (strcmp(obs_definition_fold(obs_definition_text(condition->name)), folded) != 0)
			continue;

		const char *values = condition->values ? obs_definition_text(condition->values) : NULL;

		if (values == NULL || (found != NULL && strcmp(found, values) != 0))
			obs_definition_fail(definition, 0,
								psprintf("The condition %s %s. Give its values in record_types.",
										 value,
										 values ? "is defined twice, with different values"
												: "has a value that the option match cannot take"));
		else
			found = values;
	}
	return found != NULL ? found : value;
}

static char *
expand_values(ObsDefinition *definition, const ObsRecordType *type)
{
	StringInfoData list;
	ListCell *cell;

	initStringInfo(&list);
	foreach(cell, type->values)
		appendStringInfo(&list, "%s%s", list.len > 0 ? "," : "",
						 expand_value(definition, lfirst(cell)));
	return list.data;
}

static bool
descends_from(const Family *family, int index, int ancestor)
{
	do
		index = type_at(family, index)->parent;
	while (index >= 0 && index != ancestor);
	return index >= 0;
}

/*
 * The values of one type, or of all its descendants. If "other" is among those types, the values
 * are the rest, and *negated is set. That leaves none if there is no other type.
 */
static const char *
list_values(const Family *family, int index, bool of_descendants, bool *negated)
{
	StringInfoData lists[2];

	initStringInfo(&lists[false]);
	initStringInfo(&lists[true]);
	*negated = false;
	for (int i = 0; i < list_length(family->members); i++)
	{
		bool is_meant = of_descendants ? descends_from(family, i, index) : i == index;
		const char *values = list_nth(family->values, i);

		*negated |= is_meant && type_at(family, i)->is_other;
		if (*values != '\0')
			appendStringInfo(&lists[is_meant], "%s%s", lists[is_meant].len > 0 ? "," : "", values);
	}
	return lists[!*negated].len > 0 ? lists[!*negated].data : NULL;
}

/* The same as the value of only_if, from_record or across. */
static const char *
make_condition(const Family *family, int index, bool of_descendants)
{
	bool negated;
	const char *values = list_values(family, index, of_descendants, &negated);

	return values ? psprintf("%s%s=%s", family->type_name, negated ? "!" : "", values) : NULL;
}

/* The column that any table has for the type field, or else one that is made of the field. */
static const ObsDefinitionColumn *
find_type_column(const Family *family)
{
	ObsDefinition *first = linitial(family->members);
	const ObsImportField *field = first->table->type_field;
	ListCell *member;
	ListCell *cell;

	foreach(member, family->members)
		foreach(cell, obs_definition_find_columns(lfirst(member), family->request->type_field))
		{
			const ObsDefinitionColumn *column = lfirst(cell);

			if (column->is_added || (field && column->field && column->dimensions == 0 &&
									 column->field->offset == field->offset))
				return column;
		}
	if (field != NULL)
		return obs_definition_make_column(first, field);
	return obs_definition_require_column(first, first, "type_field", family->request->type_field);
}

static bool
add_type_fields(Family *family)
{
	const ObsDefinitionColumn *found = find_type_column(family);

	if (found == NULL)
		return false;

	ObsDefinitionColumn column = *found;

	/* No layout gives such a name, and the option columns only in quotes. */
	column.name = obs_definition_cut_name(column.name, " (type)");
	column.origin = family->request;
	column.is_added = false;
	obs_loan_make_hidden(&column);
	obs_import_set_option(&column.options, "match", NULL);
	obs_import_set_option(&column.options, "match_not", NULL);
	family->type_name = obs_list_quote(column.name);

	for (int i = 0; i < list_length(family->members); i++)
	{
		ObsDefinition *definition = list_nth(family->members, i);
		bool negated;
		const char *values = list_values(family, i, false, &negated);

		obs_import_set_option(&obs_definition_add_column(definition, column)->options,
							  negated ? "match_not" : "match", values);
		definition->needs_checking = true;
	}
	return true;
}

static ObsLoan
loan_from_ancestor(const Family *family, ObsDefinition *child, int ancestor)
{
	return (ObsLoan){child, list_nth(family->members, ancestor),
					 make_condition(family, ancestor, false),
					 make_condition(family, ancestor, true)};
}

/* A column that the parent has from its own parent is read straight from that record. */
static void
borrow_field(const Family *family, int index, const char *name)
{
	ObsDefinition *child = list_nth(family->members, index);
	int ancestor = type_at(family, index)->parent;
	const ObsDefinition *parent = list_nth(family->members, ancestor);
	const ObsDefinitionColumn *column =
		obs_definition_require_column(child, parent, "parents", name);

	if (column == NULL)
		return;

	const char *chosen = column->name;

	if (obs_definition_column(child, chosen) != NULL)
	{
		chosen = obs_definition_free_name(
			child,
			psprintf("%s_%s", obs_definition_item_name(family->request, parent->table->type_name),
					 column->name),
			"");
		obs_definition_tell(child, NOTICE, 0,
							psprintf("The name %s is taken, so the parent's field is column %s.",
									 column->name, chosen));
	}
	if (column->lender != NULL)
	{
		while (list_nth(family->members, ancestor) != column->lender)
			ancestor = type_at(family, ancestor)->parent;
		column = column->origin;
	}

	ObsLoan loan = loan_from_ancestor(family, child, ancestor);
	ObsDefinitionColumn *copy = obs_loan_copy(&loan, column, chosen);

	if (obs_import_get_option(copy->options, "syntax"))
		obs_loan_markers(&loan, column->field ? column->field->offset + 1 : PG_INT32_MAX);
	if (strcmp(chosen, column->name) != 0)
		obs_rules_apply_by_name(child, copy);
}

static void
add_parent(const Family *family, int index)
{
	const ObsRecordType *type = type_at(family, index);
	ObsDefinition *child = list_nth(family->members, index);
	ObsLoan loan = loan_from_ancestor(family, child, type->parent);
	ObsDefinitionColumn *number =
		obs_loan_copy(&loan, &(ObsDefinitionColumn){.name = "record_number", .type = "bigint"},
					  obs_definition_free_name(child, "parent_record", ""));
	ListCell *cell;

	if (strcmp(number->name, "parent_record") != 0)
		obs_definition_fail(child, 0,
							"A child record gets the column parent_record, but the layout or the "
							"option columns has taken that name.");
	number->origin = llast(loan.from->record_key);
	obs_rules_apply_by_name(child, number);
	obs_import_set_option(&child->options, "parent", loan.from->name);
	foreach(cell, type->parent_fields)
		borrow_field(family, index, lfirst(cell));
}

static void
add_children(const Family *family, int parent)
{
	for (int i = 0; i < list_length(family->members); i++)
		if (type_at(family, i)->parent == parent)
		{
			if (parent >= 0)
				add_parent(family, i);
			add_children(family, i);
		}
}

/* A scan finds the end of a table that varies from its marker, and otherwise needs a last field. */
static void
mark_end(ObsDefinition *definition)
{
	const ObsImportTable *table = definition->table;
	ObsDefinitionColumn last = {.type = "bytea", .hidden = true};

	for (const ObsImportRepeat *repeat = table->repeats; repeat != NULL; repeat = repeat->next)
		if (repeat->varies && repeat->offset + repeat->count * repeat->stride == table->type_length)
			return;
	last.name = obs_definition_free_name(
		definition, obs_definition_item_name(definition->request, table->type_name), " (end)");
	obs_import_add_option(&last.options, "syntax", "bytes");
	obs_import_add_option(&last.options, "offset", psprintf("%d", table->type_length - 1));
	obs_import_add_option(&last.options, "length", "1");
	obs_definition_add_column(definition, last);
}

static bool
is_own_field(const Family *family, const ObsDefinitionColumn *column)
{
	return column->origin != family->request && obs_import_get_option(column->options, "syntax") &&
		   !obs_import_get_option(column->options, "from_record");
}

static void
share_lengths(const Family *family)
{
	List *own_fields = NIL;
	ListCell *member;
	ListCell *cell;

	foreach(member, family->members)
	{
		ObsDefinition *definition = lfirst(member);
		List *hidden = NIL;

		definition->only_if = make_condition(family, foreach_current_index(member), false);
		obs_loan_markers(&(ObsLoan){definition, definition}, PG_INT32_MAX);
		mark_end(definition);
		foreach(cell, definition->columns)
		{
			ObsDefinitionColumn *column = lfirst(cell);

			if (!is_own_field(family, column))
				continue;
			if (!obs_import_get_option(column->options, "only_if"))
				obs_import_set_option(&column->options, "only_if", definition->only_if);
			if (column->hidden)
				hidden = lappend(hidden, column);
		}
		own_fields = lappend(own_fields, hidden);
	}

	foreach(member, family->members)
		for (int i = 0; i < list_length(family->members); i++)
			if (i != foreach_current_index(member))
				foreach(cell, (List *) list_nth(own_fields, i))
					(void) obs_loan_hide(&(ObsLoan){lfirst(member), list_nth(family->members, i)},
										 lfirst(cell));
}

void
obs_record_types_relate(List *members)
{
	Family family = {((ObsDefinition *) linitial(members))->request, members};

	Assert(list_length(members) == list_length(family.request->record_types));
	for (int i = 0; i < list_length(members); i++)
		family.values =
			lappend(family.values, expand_values(list_nth(members, i), type_at(&family, i)));
	if (!add_type_fields(&family))
		return;
	add_children(&family, -1);
	if (family.request->options.record_format == OBS_COMPUTED)
		share_lengths(&family);
}
