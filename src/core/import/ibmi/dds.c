/*
 * A physical file's DDS as a table. A field defined by reference takes what
 * it does not state from the field that it names; only the sources that some
 * field needs are loaded, each once.
 */
#include <assert.h>
#include <string.h>

#include "core/import/ibmi/dds_source.h"
#include "core/import/ibmi/ibmi_field.h"

typedef struct DdsLibrary
{
	ObsImport *import;
	ObsNameIndex sources;
} DdsLibrary;

#define FAIL(library, entry, ...) OBS_IMPORT_FAIL((library)->import, (entry)->place, __VA_ARGS__)
#define NAME(string) OBS_QUOTED(obs_slice(string))

static bool
is_numeric(char type)
{
	return strchr("PSBF", type) != NULL;
}

static bool
is_datetime(char type)
{
	return strchr("LTZ", type) != NULL;
}

static bool
is_string(char type)
{
	return !is_numeric(type) && !is_datetime(type);
}

/* The source of that name, which is read the first time that an entry refers to it. */
static ObsDdsSource *
load_source(DdsLibrary *library, const ObsDdsEntry *from, const char *name, int depth)
{
	ObsDdsSource *source = obs_name_index_find(&library->sources, obs_slice(name));
	ObsSlice text;

	if (source != NULL)
		return source;
	source = OBS_IMPORT_NEW(library->import, ObsDdsSource);
	if (!obs_import_load(library->import, from->place, name, depth, &text) ||
		!obs_dds_source_read(library->import, name, text, source))
		return NULL;
	obs_name_index_put(library->import, &library->sources, obs_slice(name), source);
	return source;
}

/* Follows FORMAT to the source that holds the fields. */
static ObsDdsSource *
follow_format(DdsLibrary *library, ObsDdsSource *source, int *depth)
{
	while (source != NULL && source->record.referred_file != NULL)
	{
		const ObsDdsEntry *record = &source->record;

		if (source->fields != NULL)
		{
			obs_import_problem(library->import, record->place,
							   "A record with FORMAT can have no fields of its own.");
			return NULL;
		}
		if (++*depth > OBS_IMPORT_MAX_NESTING)
		{
			obs_import_problem(library->import, record->place,
							   "FORMAT is circular, or nested more than %d deep. Name the file "
							   "that lists the fields.",
							   OBS_IMPORT_MAX_NESTING);
			return NULL;
		}
		source = load_source(library, record, record->referred_file, *depth);
	}
	return source;
}

/*
 * Gives the field what it does not state itself, from the field that it refers
 * to. ALWNULL is not among the keywords that IBM's compiler copies.
 */
static void
inherit(ObsDdsEntry *field, const ObsDdsEntry *model)
{
	assert(model->resolved);
	if (field->type == ' ')
		field->type = model->type;
	if (field->length == OBS_DDS_BLANK && !is_datetime(field->type) && !is_datetime(model->type))
		field->length = model->length + field->length_change;
	if (field->decimals == OBS_DDS_BLANK && is_numeric(field->type))
		field->decimals = model->decimals;
	if (field->float_bytes == 0 && field->type == 'F')
		field->float_bytes = model->float_bytes;
	if (field->date_form == NULL && field->type == 'L')
		field->date_form = model->date_form;
	if (field->time_form == NULL && field->type == 'T')
		field->time_form = model->time_form;
	if (field->ccsid == 0 && field->type == model->type)
	{
		field->ccsid = model->ccsid;
		field->ccsid_is_the_files = model->ccsid_is_the_files;
	}
	field->varying |= model->varying && is_string(field->type);
	/* Under another name, the model's alias would mislabel the field. */
	if (field->alias == NULL && obs_slice_is(obs_slice(field->name), model->name))
		field->alias = model->alias;
	if (field->text == NULL)
		field->text = model->text;
	if (field->heading == NULL)
		field->heading = model->heading;
}

/* Applies a +n or -n in columns 36-37 to the decimals that the field has inherited. */
static bool
change_decimals(DdsLibrary *library, ObsDdsEntry *field)
{
	int inherited = field->decimals != OBS_DDS_BLANK ? field->decimals : 0;

	if (field->decimals_change == 0)
		return true;
	field->decimals = inherited + field->decimals_change;
	return field->decimals >= 0 ||
		   FAIL(library, field, "%.*s takes %d decimals away from a field that has %d.",
				NAME(field->name), -field->decimals_change, inherited);
}

/* Fills in the defaults of a field that has all that it inherits. */
static bool
complete(DdsLibrary *library, const ObsDdsSource *source, ObsDdsEntry *field, bool own_ccsid)
{
	int file_ccsid = source->file.ccsid;

	if (field->type == ' ')
		field->type = field->decimals == OBS_DDS_BLANK ? 'A' : 'P';
	if (strchr("APSBFHLTZ5GJEO", field->type) == NULL)
		return FAIL(library, field, "\"%c\" in column 35 is no type of a physical file's field.",
					field->type);
	if (!is_numeric(field->type) && field->decimals != OBS_DDS_BLANK)
		return FAIL(library, field, "%.*s has decimals, but type %c is not a number.",
					NAME(field->name), field->type);
	if (!is_datetime(field->type) && field->length < 1)
		return FAIL(library, field, "%.*s needs a length of 1 or more in columns 30-34.",
					NAME(field->name));
	if ((field->date_form != NULL && field->type != 'L') ||
		(field->time_form != NULL && field->type != 'T') ||
		(field->float_bytes != 0 && field->type != 'F'))
		return FAIL(library, field, "%.*s has a keyword that is not for type %c.",
					NAME(field->name), field->type);
	if (own_ccsid || file_ccsid == 0 || strchr("AOJE", field->type) == NULL)
		return true;
	if (field->ccsid != 0 && field->ccsid != file_ccsid && !field->ccsid_is_the_files)
		return FAIL(library, field,
					"%.*s has CCSID %d by reference and %d from the file. Give it a CCSID keyword "
					"of its own.",
					NAME(field->name), field->ccsid, file_ccsid);
	field->ccsid = file_ccsid;
	field->ccsid_is_the_files = true;
	return true;
}

/* Gives the field that this one refers to, and moves "source" and "depth" there. */
static ObsDdsEntry *
find_model(DdsLibrary *library, ObsDdsSource **source, const ObsDdsEntry *field, int *depth)
{
	const char *name = field->referred_field != NULL ? field->referred_field : field->name;
	const char *file =
		field->referred_file != NULL ? field->referred_file : (*source)->file.referred_file;
	bool is_here = file == NULL || obs_slice_is(obs_slice(file), "*SRC");

	if (!is_here)
		*source = follow_format(library, load_source(library, field, file, *depth), depth);
	if (*source == NULL)
		return NULL;

	ObsDdsEntry *model = obs_name_index_find(&(*source)->names, obs_slice(name));

	if (model != NULL && (!is_here || model->number < field->number))
		return model;
	if (is_here)
		obs_import_problem(library->import, field->place,
						   "%.*s is not defined earlier in this source. Name its file with REF or "
						   "REFFLD.",
						   NAME(name));
	else
		obs_import_problem(library->import, field->place, "%.*s has no field %.*s.", NAME(file),
						   NAME(name));
	return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): stops at OBS_IMPORT_MAX_NESTING */
/* Follows the field's chain of references, and completes each field on the way back. */
static bool
resolve(DdsLibrary *library, ObsDdsSource *source, ObsDdsEntry *field, int depth)
{
	bool own_ccsid = field->ccsid != 0;

	if (field->resolved)
		return true;
	if (field->resolving)
		return FAIL(library, field,
					"The reference of %.*s is circular. Give one of the fields its own length.",
					NAME(field->name));
	if (field->by_reference)
	{
		ObsDdsSource *home = source;

		if (++depth > OBS_IMPORT_MAX_NESTING)
			return FAIL(library, field,
						"References are nested more than %d deep. Give one of the fields its own "
						"length.",
						OBS_IMPORT_MAX_NESTING);
		field->resolving = true;

		ObsDdsEntry *model = find_model(library, &home, field, &depth);

		if (model == NULL || !resolve(library, home, model, depth))
			return false;
		inherit(field, model);
		if (!change_decimals(library, field))
			return false;
	}
	field->resolved = true;
	return complete(library, source, field, own_ccsid);
}
/* NOLINTEND(misc-no-recursion) */

static int
data_bytes(const ObsDdsEntry *field)
{
	switch (field->type)
	{
		case 'P':
			return field->length / 2 + 1;
		case 'B':
			return field->length <= 4 ? 2 : field->length <= 9 ? 4 : 8;
		case 'F':
			return field->float_bytes != 0 ? field->float_bytes : 4;
		case 'G':
			return field->length * 2;
		case 'L':
			return obs_ibmi_form_bytes('L', field->date_form);
		case 'T':
			return obs_ibmi_form_bytes('T', field->time_form);
		case 'Z':
			return 26;
		default:
			return field->length;
	}
}

static bool
add_field(DdsLibrary *library, const ObsDdsEntry *field)
{
	ObsImportTable *table = library->import->table;
	int offset = table->record_length;
	ObsIbmiField described = {
		.place = field->place,
		.name = field->name,
		.alias = field->alias,
		.description = field->text != NULL ? field->text : field->heading,
		.type = field->type,
		.bytes = data_bytes(field) + (field->varying ? 2 : 0),
		.digits = is_numeric(field->type) ? field->length : 0,
		.decimals = field->decimals != OBS_DDS_BLANK ? field->decimals : 0,
		.ccsid = field->ccsid,
		.varying = field->varying,
		.nullable = field->nullable,
		.digits_are_declared = true,
		.form = field->type == 'L' ? field->date_form : field->time_form,
	};

	if (described.form != NULL && strcmp(described.form, OBS_DDS_JOB_FORM) == 0)
		return FAIL(library, field,
					"%.*s has %s(*JOB), so the source does not say how it is stored. Import the "
					"file's DSPFFD, which shows the format that it was given.",
					NAME(field->name), field->type == 'L' ? "DATFMT" : "TIMFMT");
	if (is_datetime(field->type) && field->length != OBS_DDS_BLANK &&
		field->length != described.bytes)
		return FAIL(library, field, "%.*s takes %d bytes, not %d. Leave columns 30-34 blank.",
					NAME(field->name), described.bytes, field->length);
	if (field->type == 'F' && described.bytes == 4 && field->length > 9)
		return FAIL(library, field,
					"%.*s has more digits than a single-precision field. Add FLTPCN(*DOUBLE).",
					NAME(field->name));
	table->record_length += described.bytes;
	return obs_ibmi_add_field(library->import, &described, offset, field->number);
}

void
obs_dds_parse(ObsImport *import, ObsSlice text)
{
	ObsImportTable *table = obs_import_add_table(import);
	DdsLibrary library = {.import = import};
	ObsDdsSource own = {0};
	int depth = 0;

	if (!obs_dds_source_read(import, NULL, text, &own))
		return;

	ObsDdsSource *source = follow_format(&library, &own, &depth);

	if (source == NULL)
		return;
	table->record_name = own.record.name;
	table->description = own.record.text != NULL ? own.record.text : source->record.text;
	if (source->fields == NULL)
		obs_import_problem(import, source->record.place, "The record format has no fields.");
	for (ObsDdsEntry *field = source->fields; field != NULL; field = field->next)
		if (!resolve(&library, source, field, depth) || !add_field(&library, field))
			return;
	for (const ObsDdsKey *key = own.keys; key != NULL && own.file.unique; key = key->next)
		if (!obs_import_add_to_key(import, key->place, key->name))
			return;
}
