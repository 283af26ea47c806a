/*
 * writable.c
 *		Whether records can be written by a layout at all.
 */
#include "postgres.h"

#include "core/frame/frame_writer.h"
#include "pg/record/writable.h"

/*
 * Marks the declared bytes of a field, from dimension "d" inwards. Returns a field that has one
 * already.
 */
static const ObsField *
claim_bytes(const ObsField **owners, const ObsField *field, int d, int offset)
{
	const ObsField *other = NULL;

	if (d < field->ndims)
	{
		for (int i = 0; other == NULL && i < field->dims[d].count; i++)
			other = claim_bytes(owners, field, d + 1, offset + i * field->dims[d].stride);
		return other;
	}
	for (int i = offset; other == NULL && i < offset + field->length; i++)
	{
		other = owners[i];
		owners[i] = field;
	}
	return other;
}

/* The arrays of one OCCURS lie between each other, so overlaps are looked for byte by byte. */
static const char *
find_overlap(const ObsLayout *layout, const ObsField **owners)
{
	for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields; field++)
	{
		const ObsField *other =
			obs_field_is_stored(field) ? claim_bytes(owners, field, 0, field->offset) : NULL;

		if (other != NULL)
			return psprintf("Columns \"%s\" and \"%s\" overlap, and such fields are read-only.",
							(other->offset <= field->offset ? other : field)->name,
							(other->offset <= field->offset ? field : other)->name);
	}
	return NULL;
}

/* A count could be written for such an array, but not its elements. */
static const char *
find_array_without_column(const ObsLayout *layout)
{
	for (const ObsField *hidden = layout->fields + layout->nfields;
		 hidden < layout->fields + layout->nall; hidden++)
	{
		bool has_column = hidden->dims[0].repeat == NULL;

		for (const ObsField *field = layout->fields; field < layout->fields + layout->nfields;
			 field++)
			has_column |= field->unpadded
							  ? field->offset == hidden->offset || field->within == hidden->within
							  : hidden->within->depth >= 0 &&
									field->dims[hidden->within->depth].repeat == hidden->within;
		if (!has_column)
			return psprintf("No column holds the elements of the hidden array \"%s\".",
							hidden->name);
	}
	return NULL;
}

const char *
obs_layout_why_read_only(const ObsLayout *layout, int longest_record)
{
	if (obs_layout_is_journal(layout))
		return "Journals are read-only.";
	if (layout->framing.header_bytes != 0 || layout->framing.trailer_bytes != 0)
		return "Files with header_bytes or trailer_bytes are read-only.";
	if (layout->rows_of || layout->parent_rules != NIL)
		return "With rows_of or from_record, one row is not one record.";
	if (longest_record > obs_frame_writer_limit(&layout->framing))
		return psprintf("A little-endian RDW allows records of at most %d bytes here.",
						obs_frame_writer_limit(&layout->framing));
	if (layout->end == 0)
		return "It has no column with a syntax.";

	const ObsField **owners = palloc0(layout->end * sizeof(ObsField *));
	const char *why = find_overlap(layout, owners);

	pfree(owners);
	return why ? why : find_array_without_column(layout);
}
