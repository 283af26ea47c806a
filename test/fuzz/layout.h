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

static const char *
host_column_name(void *host, const char *name)
{
	return name;
}

/* A group whose name ends in G is to be one column. */
static bool
host_wants_group(void *host, const char *name)
{
	return name[strlen(name) - 1] == 'G';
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

	assert(has_field(table, count) && text->value == OBS_IMPORT_TEXT && count->decimals <= 0);
	assert(text->is_group || (count->offset < text->offset && count->repeat == text->repeat));
}

static void
check_repeat(const ObsImportTable *table, const ObsImportRepeat *repeat)
{
	const ObsImportField *counter = repeat->counter;

	assert(repeat->name != NULL && repeat->count > 0 && repeat->stride > 0);
	assert(repeat->dimensions == (repeat->outer != NULL ? repeat->outer->dimensions : 0) + 1);
	assert(repeat->offset + (int64_t) repeat->count * repeat->stride <= table->record_length);
	if (counter == NULL)
		return;
	assert(has_field(table, counter) && repeat->varies);
	do
		repeat = repeat->outer;
	while (repeat != NULL && repeat != counter->repeat);
	assert(repeat == counter->repeat);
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
	for (const ObsImportRepeat *repeat = field->repeat; repeat != NULL; repeat = repeat->outer)
	{
		assert(repeat->dimensions <= OBS_IMPORT_MAX_DIMENSIONS && repeat->stride >= field->length);
		assert(field->offset >= repeat->offset && (repeat->has_columns || field->hidden));
		end += (int64_t) (repeat->count - 1) * repeat->stride;
	}
	assert(end <= table->record_length);
	if (field->length_from != NULL)
		check_length_from(table, field);
	assert(field->key_place >= 0 && field->key_place <= table->key_count);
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
	for (const ObsImportRepeat *repeat = table->repeats; repeat != NULL; repeat = repeat->next)
		check_repeat(table, repeat);
	assert(count == table->field_count && count <= OBS_IMPORT_MAX_FIELDS);
	assert(count > 0 || table->type_name != NULL);
	assert(table->parameter_count <= table->key_count);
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
	import.column_name = host_column_name;
	import.wants_group = host_wants_group;
	import.keep_fillers = host.sources[0].length % 2 == 1;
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
