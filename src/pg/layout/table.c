/*
 * table.c
 *		The part of a layout that the table's own options decide: framing and journal geometry.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "core/frame/framer.h"
#include "core/journal/header.h"
#include "pg/layout/option_list.h"
#include "pg/layout/source.h"
#include "pg/layout/table.h"
#include "pg/layout/tree.h"
#include "pg/value/charset.h"
#include "pg/layout/span.h"

#define CCSID_UTF8 1208

/* A batch has fewer records if placing them could take more instances of repeats than this. */
#define INSTANCES_IN_BATCH 131072

/* The byte of a single-byte character, or -1. */
static int
find_byte(const ObsCharset *charset, const char *utf8, int length)
{
	for (int byte = 1; byte < 256; byte++)
		if (charset->utf8_length[byte] == length && memcmp(charset->utf8[byte], utf8, length) == 0)
			return byte;
	return -1;
}

/* As on an IBM i command line, a name is upper case unless it is in double quotes. */
static void
add_name_filter(ObsLayout *layout, const char *option, const char *value, const char *header_name)
{
	if (value == NULL)
		return;

	const ObsCharset *charset = obs_charset_get(obs_header_ccsid(&layout->options), false, false);
	ObsNameFilter *filter = &layout->name_filters[layout->nname_filters++];
	const char *name = obs_trimmed(value);
	const char *next = pg_server_to_any(name, (int) strlen(name), PG_UTF8);
	ObsHeaderField header;
	size_t count = 0;

	if (*name == '*' || (*name != '"' && strchr(name, '/') != NULL))
		obs_layout_refuse(
			layout, psprintf("The %s \"%s\" is not a name that an entry can have.", option, value),
			"Give the object, library and member each by its own name, or leave the option out.");
	(void) obs_journal_header_find(layout->geometry.type, header_name, &header);
	filter->offset = header.offset;
	memset(filter->name, charset->blank[0], sizeof(filter->name));
	do
	{
		int length = pg_utf_mblen((const unsigned char *) next);
		char upper = (char) pg_ascii_toupper((unsigned char) *next);
		int byte = find_byte(charset, length == 1 && *name != '"' ? &upper : next, length);

		if (byte < 0 || count == sizeof(filter->name))
			obs_layout_refuse(layout,
							  psprintf("The %s \"%s\" is not a system name of 1 to 10 characters.",
									   option, value),
							  "A journal knows an SQL table by its short system name.");
		filter->name[count++] = (uint8) byte;
		next += length;
	} while (*next);
}

static void
resolve_entry_and_span(ObsLayout *layout)
{
	const ObsOptions *options = &layout->options;
	ObsHeaderField header;
	char kind[4];

	(void) obs_journal_header_find(options->outfilfmt, "joobj", &header);
	layout->names_offset = header.offset;
	(void) obs_journal_header_find(options->outfilfmt, "jocode", &header);
	layout->code_offset = header.offset;
	if (options->entry)
		obs_parse_entry_kind(options->entry, kind);
	for (size_t i = 0; options->entry && i < sizeof(layout->entry_kind); i++)
		layout->entry_kind[i] = (uint8) find_byte(obs_charset_get(37, false, false), &kind[i], 1);

	if (options->outfilfmt <= 2 && options->job_date_format != OBS_UNSET)
	{
		ObsDatetimeFormat *format = palloc(sizeof(ObsDatetimeFormat));

		(void) obs_datetime_compile(obs_job_date_format(options), OBS_DATE, format);
		format->first_year = options->first_year;
		layout->job_date = format;
	}
	layout->has_span = options->valid_after || options->valid_through;
	layout->valid_after = options->valid_after
							  ? obs_parse_span_time("valid_after", options->valid_after)
							  : PG_INT64_MIN;
	layout->valid_through = options->valid_through
								? obs_parse_span_time("valid_through", options->valid_through)
								: PG_INT64_MAX;
	if (layout->valid_after >= layout->valid_through)
		obs_layout_refuse(layout, "Its valid_through is not later than its valid_after.", NULL);
	if (layout->has_span && options->outfilfmt <= 2 && layout->job_date == NULL)
		obs_layout_refuse(layout, "The times of a *TYPE1 or *TYPE2 outfile need job_date_format.",
						  "Set it, or drop valid_after and valid_through.");
}

static void
begin_journal(ObsLayout *layout)
{
	const ObsOptions *options = &layout->options;
	char problem[OBS_GEOMETRY_PROBLEM_SIZE];

	if (options->outfilfmt == OBS_UNSET)
		obs_layout_refuse(layout, "A journal needs the option outfilfmt.",
						  "Give what was typed on DSPJRN, such as '*TYPE3', or ask obs_probe().");
	if (obs_option_given(options, "record_format") && options->record_format != OBS_FIXED)
		obs_layout_refuse(layout, "The records of a journal outfile are fixed.", NULL);
	if (!obs_journal_geometry(options->outfilfmt, &options->entdtalen, &options->nullindlen,
							  Max(options->record_length, 0), &layout->geometry, problem))
		obs_layout_refuse(layout, problem, NULL);

	layout->framing.format = OBS_FIXED;
	layout->framing.record_length = layout->geometry.record_length;
	add_name_filter(layout, "object", options->object, "joobj");
	add_name_filter(layout, "library", options->library, "jolib");
	add_name_filter(layout, "member", options->member, "jombr");
	resolve_entry_and_span(layout);
}

static void
refuse_journal_options(const ObsLayout *layout)
{
	static const char *const names[] = {
		"outfilfmt", "entdtalen",	 "nullindlen", "job_date_format", "object",		   "library",
		"member",	 "image_length", "target",	   "valid_after",	  "valid_through", "entry"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (obs_option_given(&layout->options, names[i]))
			obs_layout_refuse(layout, psprintf("The option %s is for journals.", names[i]),
							  "Set the option format to 'journal'.");
}

void
obs_table_begin(ObsLayout *layout)
{
	const ObsOptions *options = &layout->options;
	const ObsCharset *charset = obs_charset_get(options->ccsid, false, false);
	ObsFraming *framing = &layout->framing;

	framing->format = options->record_format == OBS_UNSET ? OBS_FIXED : options->record_format;
	framing->little_endian = options->rdw_little_endian;
	framing->includes_self = options->rdw_includes_self;
	framing->header_bytes = options->header_bytes;
	framing->trailer_bytes = options->trailer_bytes;
	framing->ebcdic = charset->ebcdic;
	framing->line_ending = options->line_end;
	framing->utf8 = options->ccsid == CCSID_UTF8;

	if (framing->format != OBS_LENGTH_FIELD && obs_option_given(options, "length_column") &&
		!obs_option_given(options, "record_format"))
		obs_layout_refuse(layout,
						  "The option length_column is for records that hold their own length.",
						  "Set the option record_format to 'length_field'.");
	if (obs_layout_is_journal(layout))
		begin_journal(layout);
	else
		refuse_journal_options(layout);

	layout->short_records_null = options->short_records_null == OBS_UNSET
									 ? framing->format == OBS_LINES
									 : options->short_records_null;
	if (framing->format == OBS_LINES && charset->unit != 1)
		obs_layout_refuse(layout, psprintf("CCSID %d has no line end of one byte.", options->ccsid),
						  NULL);
}

static void
finish_journal(ObsLayout *layout)
{
	const ObsOptions *options = &layout->options;
	int end = 0;

	for (int i = 0; i < layout->nfields; i++)
		if (layout->fields[i].origin == OBS_FROM_IMAGE)
			end = Max(end, layout->fields[i].end - layout->geometry.esd_offset);
	if (end == 0)
		return;

	if (options->object == NULL && options->entry == NULL)
		obs_layout_refuse(
			layout, "A journal table with image columns needs the option object.",
			"Name the journaled file, since the images of other files have other layouts. For the "
			"data of entries that are no rows, set the option entry.");
	layout->image_length = options->image_length == OBS_UNSET ? end : options->image_length;
	if (layout->image_length < end)
		obs_layout_refuse(layout,
						  psprintf("The fields end at byte %d, but image_length is %d.", end,
								   layout->image_length),
						  NULL);
}

static int
default_record_length(const ObsLayout *layout, bool dropped)
{
	const char *doubt = NULL;

	if (layout->framing.format != OBS_FIXED)
		return layout->end > 0 ? Max(layout->end, layout->framing.measure_length)
							   : OBS_MAX_RECORD_LENGTH;

	if (layout->end == 0)
		doubt = "No column is a field, so the length of a record is not known.";
	else if (layout->matches != NIL)
		doubt = "With match, the records that are left out may be longer than these fields.";
	else if (layout->rows_of || layout->parent_rules != NIL)
		doubt = "With rows_of or from_record, the columns need not reach to the end of the record.";
	else if (dropped)
		doubt = "A column has been dropped, and its field may have been the last of the record.";
	if (doubt)
		obs_layout_refuse(layout, doubt, "Set the option record_length.");
	return layout->end;
}

static void
resolve_length_column(ObsLayout *layout)
{
	if (layout->options.length_column == NULL)
		obs_layout_refuse(
			layout, "With record_format 'length_field', it needs the option length_column.", NULL);

	ObsListItem name =
		obs_layout_single_name(layout, "length_column", layout->options.length_column);
	const ObsField *field = obs_layout_find_named(layout, &name);

	if (field == NULL)
		obs_layout_refuse(
			layout, psprintf("Its length_column names \"%s\", which does not exist.", name.text),
			NULL);
	if (field->origin != OBS_FROM_RECORD || field->ndims > 0 || !obs_field_has_fixed_place(field) ||
		field->length_from || !obs_type_is_number(&field->type) || field->decimals > 0)
		obs_layout_refuse(layout,
						  psprintf("Its length_column, \"%s\", must be a whole number at the same "
								   "place in every record.",
								   name.text),
						  NULL);

	/* A copy, since COPY may give the column another type. */
	layout->length_column = memcpy(palloc(sizeof(ObsField)), field, sizeof(ObsField));
	layout->framing.measure_length = field->end;
}

/*
 * A length that is only a byte out would shift every later record, so nothing is left to a guess.
 */
static void
resolve_computed(ObsLayout *layout, bool dropped)
{
	const char *doubt = NULL;
	int end = 0;

	if (layout->options.odo_fixed)
		obs_layout_refuse(layout, "With odo 'fixed', counts do not make a record shorter.",
						  "Use record_format 'fixed', or odo 'shift'.");
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nall; field++)
		if (obs_field_is_stored(field) && !field->parent_rule)
		{
			layout->ends_by_fields |= field->only_if != NULL;
			end = Max(end, obs_tree_field_end(field));
		}
	layout->ends_by_fields &= layout->options.record_length == OBS_UNSET;
	layout->framing.measure_length = Max(end, 1);
	if (layout->options.record_length != OBS_UNSET)
		return;

	if (end == 0)
		doubt = "No column is a field, so the length of a record is not known.";
	else if (layout->matches != NIL && !layout->ends_by_fields)
		doubt = "With match, the records that are left out may have other lengths.";
	else if (dropped && layout->nall == layout->nfields)
		doubt = "A column has been dropped, and its field may have been the last of the record.";
	else if (obs_tree_ends_in_doubt(layout))
		doubt = "The elements of its last array have filler, which may come before their fields or "
				"after.";
	if (doubt)
		obs_layout_refuse(
			layout, doubt,
			"Set the option record_length to the length of a record with every array full.");
	layout->options.record_length =
		Min(obs_layout_is_flat(layout) || ((ObsRepeat *) llast(layout->root->children))->end < end
				? end
				: obs_tree_end(layout),
			OBS_MAX_RECORD_LENGTH);
}

void
obs_table_finish(ObsLayout *layout, bool dropped)
{

	double records = INSTANCES_IN_BATCH / Max(obs_tree_most_instances(layout), 1);

	layout->framing.batch_limit = (int) Max(Min(records, OBS_BATCH_RECORDS), 1);

	if (obs_layout_is_journal(layout))
	{
		finish_journal(layout);
		return;
	}
	if (layout->framing.format == OBS_LENGTH_FIELD)
		resolve_length_column(layout);
	if (layout->framing.format == OBS_COMPUTED)
		resolve_computed(layout, dropped);

	int length = layout->options.record_length;

	if (length == OBS_UNSET)
		length = default_record_length(layout, dropped);
	if (layout->framing.format == OBS_COMPUTED && length < layout->framing.measure_length)
		obs_layout_refuse(layout,
						  psprintf("The fields end at byte %d, but record_length is %d.",
								   layout->framing.measure_length, length),
						  NULL);
	if (length < layout->needed_end && !layout->short_records_null)
		obs_layout_refuse(layout,
						  psprintf("The fields end at byte %d, but record_length is %d.",
								   layout->needed_end, length),
						  NULL);
	layout->framing.record_length = length;
}
