/*
 * model_file.c
 *		IBM's model files for audit entries, such as QASYAFJ5, which begin with a journal's header.
 *
 * A model is known by its name, and a copy of one by its first field, the entry's length. It has
 * the default JONVI, so the data begins at the same place whatever the outfile's own geometry is.
 */
#include <assert.h>
#include <string.h>

#include "core/import/ibmi/model_file.h"

/* By TYPE: how a model's name ends, and where its data begins */
static const struct
{
	const char *suffix;
	int data_offset;
} models[] = {{NULL, 0}, {NULL, 125}, {"JE", 155}, {NULL, 223}, {"J4", 223}, {"J5", 609}};

/* The TYPE that the table is a model for, or 0 if it is none. */
static int
model_type(const ObsImportTable *table, int outfile_type)
{
	const ObsImportField *first = table->fields;
	const char *field = first->short_name ? first->short_name : first->name;

	for (int type = 1; type <= 5; type++)
		if (models[type].suffix && table->name && strlen(table->name) == 8 &&
			strncmp(table->name, "QASY", 4) == 0 &&
			strcmp(table->name + 6, models[type].suffix) == 0)
			return type;
	return first->offset == 0 && first->length == 5 && strlen(field) == 6 &&
				   strcmp(field + 2, "ENTL") == 0
			   ? outfile_type
			   : 0;
}

static void
drop_header(ObsImport *import, ObsImportTable *table, int type)
{
	int start = models[type].data_offset;
	ObsImportField *first = table->fields;

	for (; first && first->offset + first->length <= start; first = first->next)
		table->field_count--;
	if (first == NULL || first->offset != start)
	{
		obs_import_problem(
			import, OBS_IMPORT_NOWHERE,
			"No field begins at position %d, where the data of a *TYPE%d entry does.", start + 1,
			type);
		return;
	}
	table->fields = first;
	table->record_length -= start;
	table->key_count = 0;
	for (ObsImportField *field = first; field; field = field->next)
	{
		field->offset -= start;
		field->field_number = 0;
	}
}

void
obs_import_drop_model_headers(ObsImport *import, int type)
{
	assert(type >= 1 && type <= 5);
	for (ObsImportTable *table = import->tables; table; table = table->next)
	{
		int own = table->problem || table->fields == NULL ? 0 : model_type(table, type);

		import->table = table;
		if (own == type)
			drop_header(import, table, type);
		else if (own != 0)
			obs_import_problem(
				import, OBS_IMPORT_NOWHERE,
				"It is the model for a *TYPE%d outfile, and the data of a *TYPE%d entry "
				"is laid out differently. Use the model of that TYPE.",
				own, type);
	}
}
