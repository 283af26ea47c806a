/*
 * layout.c
 *		Questions about a resolved layout.
 */
#include "postgres.h"

#include "parser/scansup.h"

#include "pg/layout/layout.h"
#include "pg/layout/option_list.h"

void
obs_layout_refuse(const ObsLayout *layout, const char *detail, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_TABLE_DEFINITION),
					errmsg("invalid definition of foreign table \"%s\"", layout->name),
					errdetail_internal("%s", detail), hint ? errhint("%s", hint) : 0));
}

bool
obs_layout_needs_subtransactions(const ObsLayout *layout)
{
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
		if (obs_type_needs_subtransaction(&field->type) ||
			(field->array && obs_type_needs_subtransaction(field->array)))
			return true;
	return false;
}

static ObsField *
find_among(const ObsLayout *layout, int count, const char *name)
{
	for (int i = 0; i < count; i++)
		if (strcmp(layout->fields[i].name, name) == 0)
			return &layout->fields[i];
	return NULL;
}

ObsField *
obs_layout_find(const ObsLayout *layout, const char *name)
{
	return find_among(layout, layout->nfields, name);
}

const ObsField *
obs_layout_find_named(const ObsLayout *layout, const ObsListItem *name)
{
	const ObsField *found = find_among(layout, layout->nall, name->text);

	if (found == NULL && !name->quoted)
		found = find_among(layout, layout->nall,
						   downcase_identifier(name->text, (int) strlen(name->text), false, false));
	return found;
}

ObsListItem
obs_layout_single_name(const ObsLayout *layout, const char *option, const char *text)
{
	if (find_among(layout, layout->nall, text) != NULL)
		return (ObsListItem){unconstify(char *, text), true};
	return *(ObsListItem *) linitial(obs_list_parse(option, text));
}

List *
obs_layout_key_names(const ObsLayout *layout)
{
	List *items = layout->options.key ? obs_list_parse("key", layout->options.key) : NIL;
	List *names = NIL;
	ListCell *cell;

	foreach(cell, items)
	{
		const ObsField *field = obs_layout_find_named(layout, lfirst(cell));

		if (field == NULL || field->column < 0)
			obs_layout_refuse(layout,
							  psprintf("Its key names \"%s\", which is no column.",
									   ((ObsListItem *) lfirst(cell))->text),
							  "Set the option key again.");
		names = list_append_unique_ptr(names, unconstify(char *, field->name));
	}
	return names;
}
