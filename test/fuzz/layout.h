/*
 * layout.h
 *		What the targets for the layout parsers share: a host, and what must hold of any result.
 *
 * The input is the layout, and then the sources that it may draw in, each after an X'01'. A name
 * picks one of them by its last character.
 */
#ifndef OBS_FUZZ_LAYOUT_H
#define OBS_FUZZ_LAYOUT_H

#include "core/import/parser.h"
#include "input.h"

#define MOST_SOURCES 4

typedef struct Allocation
{
	struct Allocation *previous;
	void *memory; /* apart, so that ASan guards both its ends */
} Allocation;

typedef struct LayoutHost
{
	Allocation *allocations;
	ObsSlice sources[MOST_SOURCES];
	int source_count;
} LayoutHost;

static void *
host_allocate(void *argument, size_t size)
{
	LayoutHost *host = argument;
	Allocation *allocation = allocate(sizeof(Allocation));

	*allocation = (Allocation){host->allocations, memset(allocate(size), 0, size)};
	host->allocations = allocation;
	return allocation->memory;
}

static const char *
host_load(void *argument, const char *member, ObsSlice *text)
{
	const LayoutHost *host = argument;
	int number = (unsigned char) member[strlen(member) - 1] % MOST_SOURCES;

	assert(strchr(member, '/') == NULL);
	if (number >= host->source_count)
		return "there is no such source";
	*text = host->sources[number];
	return NULL;
}

static void
host_poll(void *host)
{
}

static bool
has_field(const ObsImportTable *table, const ObsImportField *wanted)
{
	const ObsImportField *field = table->fields;

	while (field != NULL && field != wanted)
		field = field->next;
	return field != NULL;
}

static void
check_length_from(const ObsImportTable *table, const ObsImportField *text)
{
	const ObsImportField *count = text->length_from;

	assert(has_field(table, count) && text->value == OBS_IMPORT_TEXT);
	assert(count->value == OBS_IMPORT_BINARY && count->decimals == 0);
	assert(count->offset < text->offset && count->depending_on == text->depending_on);
	assert(memcmp(count->occurs, text->occurs, sizeof(text->occurs)) == 0);
}

static void
check_field(const ObsImportTable *table, const ObsImportField *field)
{
	int64_t end = field->offset + field->length;

	assert(field->name != NULL && field->name[0] != '\0');
	if (field->syntax == NULL)
	{
		assert(field->constant != NULL);
		return;
	}
	assert(field->offset >= 0 && field->length > 0 && abs(field->decimals) <= 63);
	assert(field->dimensions >= 0 && field->dimensions <= OBS_IMPORT_MAX_DIMENSIONS);
	for (int i = 0; i < field->dimensions; i++)
	{
		assert(field->occurs[i] > 0 && field->stride[i] >= field->length);
		end += (int64_t) (field->occurs[i] - 1) * field->stride[i];
	}
	assert(end <= table->record_length);
	if (field->length_from != NULL)
		check_length_from(table, field);
	if (field->depending_on != NULL)
		assert(has_field(table, field->depending_on) && field->depending_on->dimensions == 0 &&
			   field->dimensions > 0);
}

static void
check_table(const ObsImportTable *table)
{
	int count = 0;

	if (table->problem != NULL)
	{
		assert(table->problem->text[0] != '\0' && table->problem->line >= 0);
		return;
	}
	assert(table->record_length > 0 && table->record_length <= OBS_IMPORT_MAX_RECORD);
	for (const ObsImportField *field = table->fields; field != NULL; field = field->next, count++)
		check_field(table, field);
	assert(count == table->field_count && count > 0 && count <= OBS_IMPORT_MAX_FIELDS);
}

/* "import" brings the options. */
static void
check_parser(ObsImportParser parse, ObsImport import, Input input)
{
	LayoutHost host = {0};

	do
	{
		const uint8_t *mark = input.size > 0 ? memchr(input.data, 1, input.size) : NULL;
		size_t length = mark != NULL ? (size_t) (mark - input.data) : input.size;

		host.sources[host.source_count++] =
			(ObsSlice){memcpy(host_allocate(&host, length), input.data, length), length};
		input = (Input){input.data + length, input.size - length};
	} while (take_byte(&input) != 0 && host.source_count < MOST_SOURCES);

	import.allocate = host_allocate;
	import.load = host_load;
	import.poll = host_poll;
	import.host = &host;
	parse(&import, host.sources[0]);
	assert(import.tables != NULL);
	for (const ObsImportTable *table = import.tables; table != NULL; table = table->next)
		check_table(table);

	while (host.allocations != NULL)
	{
		Allocation *allocation = host.allocations;

		host.allocations = allocation->previous;
		free(allocation->memory);
		free(allocation);
	}
}

#endif
