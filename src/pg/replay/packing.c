/*
 * packing.c
 *		An edit as bytes, to pass through a sorter.
 *
 * The struct comes first, without "last" unless edits have been joined. Each cell is then a byte
 * for its state and any value. A short varlena has a header of one byte, as in a tuple, and so is
 * used where it lies. Other values that are passed by reference are aligned.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "pg/compat/compat.h"
#include "pg/replay/packing.h"

typedef enum State
{
	UNKNOWN,
	NULL_VALUE,
	BY_VALUE,
	SHORT,
	ALIGNED,
} State;

static inline Size
struct_size(const ObsEdit *edit)
{
	return edit->count > 1 ? sizeof(ObsEdit) : offsetof(ObsEdit, last);
}

/* Returns where the row ends. With no "bytes" it only measures. */
static pg_attribute_always_inline Size
pack_row(const ObsTarget *target, const ObsRowValue *row, char *bytes, Size at)
{
	for (int i = 0; row && i < target->ncolumns; i++)
	{
		const TypeCacheEntry *type = target->columns[i].type;
		const char *value = DatumGetPointer(row[i].value);
		Size state_at = at++;
		State state = !row[i].known ? UNKNOWN : row[i].isnull ? NULL_VALUE : BY_VALUE;

		if (state == BY_VALUE && type->typbyval)
		{
			if (bytes)
				memcpy(bytes + at, &row[i].value, sizeof(Datum));
			at += sizeof(Datum);
		}
		else if (state == BY_VALUE && type->typlen == -1 && type->typstorage != TYPSTORAGE_PLAIN &&
				 (VARATT_CAN_MAKE_SHORT(value) || VARATT_IS_SHORT(value)))
		{
			Size length = VARSIZE_ANY_EXHDR(value);

			state = SHORT;
			if (bytes)
			{
				SET_VARSIZE_SHORT(bytes + at, length + VARHDRSZ_SHORT);
				memcpy(bytes + at + VARHDRSZ_SHORT, VARDATA_ANY(value), length);
			}
			at += length + VARHDRSZ_SHORT;
		}
		else if (state == BY_VALUE)
		{
			Size size = datumGetSize(row[i].value, false, type->typlen);

			state = ALIGNED;
			if (bytes)
				memcpy(bytes + MAXALIGN(at), value, size);
			at = MAXALIGN(at) + size;
		}
		if (bytes)
			bytes[state_at] = (char) state;
	}
	return at;
}

Size
obs_edit_packed_size(const ObsEdit *edit)
{
	return pack_row(edit->target, edit->after, NULL,
					pack_row(edit->target, edit->before, NULL, struct_size(edit)));
}

/* Of the two row pointers in the copy, unpacking only looks at whether they are NULL. */
void
obs_edit_pack(const ObsEdit *edit, char *bytes)
{
	memcpy(bytes, edit, struct_size(edit));
	(void) pack_row(edit->target, edit->after, bytes,
					pack_row(edit->target, edit->before, bytes, struct_size(edit)));
}

static char *
unpack_row(const ObsTarget *target, ObsRowValue *row, char *bytes)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		State state = (uint8) *bytes++;

		row[i] = (ObsRowValue){0, state == NULL_VALUE, state != UNKNOWN};
		if (state == BY_VALUE)
		{
			memcpy(&row[i].value, bytes, sizeof(Datum));
			bytes += sizeof(Datum);
		}
		else if (state == SHORT)
		{
			row[i].value = PointerGetDatum(bytes);
			bytes += VARSIZE_SHORT(bytes);
		}
		else if (state == ALIGNED)
		{
			bytes = (char *) MAXALIGN(bytes);
			row[i].value = PointerGetDatum(bytes);
			bytes += datumGetSize(row[i].value, false, target->columns[i].type->typlen);
		}
	}
	return bytes;
}

ObsEdit *
obs_edit_unpack(const char *bytes, Size size)
{
	const ObsEdit *packed = (const ObsEdit *) bytes;
	int ncolumns = packed->target->ncolumns;
	int ncells = ncolumns * ((packed->before != NULL) + (packed->after != NULL));
	Size head = struct_size(packed);
	ObsEdit *edit = palloc(sizeof(ObsEdit) + ncells * sizeof(ObsRowValue) + size - head);
	ObsRowValue *cells = (ObsRowValue *) (edit + 1);
	char *values = memcpy(cells + ncells, bytes + head, size - head);

	memcpy(edit, bytes, head);
	if (edit->count == 1)
		edit->last = edit->first;
	if (edit->before)
		values = unpack_row(edit->target, edit->before = cells, values);
	if (edit->after)
		(void) unpack_row(edit->target, edit->after = cells + ncells - ncolumns, values);
	return edit;
}
