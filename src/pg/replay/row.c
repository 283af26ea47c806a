/*
 * row.c
 *		A row of the target, as far as the journal gives it.
 *
 * Two values can be compared in three ways, each looser than the one before:
 *
 * - Identical values are stored as the same bytes. Only this shows that a write would change
 *   nothing.
 * - Values that are alike differ at most in a way that comes of how a snapshot was loaded: the
 *   scale of a number (1.0 and 1.00), or the blanks that pad a char(n).
 * - Equal values pass the column's equality operator, by which the target finds its rows. In a
 *   citext column, or under a nondeterministic collation, 'smith' equals 'SMITH'.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/replay/row.h"
#include "pg/value/hash.h"
#include "pg/value/numeric.h"

bool
obs_cells_identical(const ObsTargetColumn *column, const ObsRowValue *a, const ObsRowValue *b)
{
	Assert(a->known && b->known);
	if (a->isnull || b->isnull)
		return a->isnull == b->isnull;
	return datum_image_eq(a->value, b->value, column->type->typbyval, column->type->typlen);
}

bool
obs_cells_equal(const ObsTargetColumn *column, const ObsRowValue *a, const ObsRowValue *b)
{
	TypeCacheEntry *type = column->type;

	if (obs_cells_identical(column, a, b))
		return true;
	return !a->isnull && !b->isnull && OidIsValid(type->eq_opr) &&
		   DatumGetBool(
			   FunctionCall2Coll(&type->eq_opr_finfo, column->collation, a->value, b->value));
}

static char *
output_text(const ObsTargetColumn *column, Datum value)
{
	Oid output;
	bool varlena;

	getTypeOutputInfo(column->typid, &output, &varlena);
	return OidOutputFunctionCall(output, value);
}

static char *
unpadded_text(const ObsTargetColumn *column, Datum value)
{
	char *text = output_text(column, value);

	text[bpchartruelen(text, (int) strlen(text))] = '\0';
	return text;
}

bool
obs_cells_alike(const ObsTargetColumn *column, const ObsRowValue *a, const ObsRowValue *b)
{
	if (obs_cells_identical(column, a, b))
		return true;
	if (!obs_cells_equal(column, a, b))
		return false;

	/* Only the types that hold text have a collation. */
	return !OidIsValid(column->collation) ||
		   strcmp(unpadded_text(column, a->value), unpadded_text(column, b->value)) == 0;
}

bool
obs_keys_equal(const ObsTarget *target, const ObsRowValue *a, const ObsRowValue *b)
{
	for (int i = 0; i < target->nkeys; i++)
	{
		int key = target->keys[i];

		if (!obs_cells_equal(&target->columns[key], &a[key], &b[key]))
			return false;
	}
	return true;
}

/*
 * Core's hashes take 5 and -5 for the same numeric, and are slower than a whole number's own bits.
 */
static uint64
hash_cell(const ObsTargetColumn *column, Datum value)
{
	TypeCacheEntry *type = column->type;
	int64 number;

	if (column->typid == INT4OID || column->typid == INT2OID)
		return column->typid == INT4OID ? DatumGetInt32(value) : DatumGetInt16(value);
	if (column->typid == INT8OID)
		return DatumGetInt64(value);
	if (column->typid == NUMERICOID && obs_numeric_fits_int64(value, 0, &number))
		return number;
	if (!OidIsValid(type->hash_extended_proc))
		return type->typbyval ? value : 0;
	return DatumGetUInt64(
		FunctionCall2Coll(&type->hash_extended_proc_finfo, column->collation, value, (Datum) 0));
}

/* Keys of one column that rise give hashes that rise, which are the quickest to sort. */
uint64
obs_key_hash(const ObsTarget *target, const ObsRowValue *row)
{
	uint64 hash = obs_mix(RelationGetRelid(target->rel));

	for (int i = 0; i < target->nkeys; i++)
	{
		const ObsTargetColumn *column = &target->columns[target->keys[i]];
		uint64 own = hash_cell(column, row[target->keys[i]].value);

		hash += target->nkeys == 1 ? own : obs_mix_next(obs_mix(column->attnum), own);
	}
	return hash;
}

char *
obs_cell_text(const ObsTargetColumn *column, const ObsRowValue *cell)
{
	return cell->isnull ? "NULL" : quote_literal_cstr(output_text(column, cell->value));
}

const ObsTargetColumn *
obs_row_lacks(const ObsTarget *target, const ObsRowValue *row)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (!row[i].known)
			return &target->columns[i];
	}
	return NULL;
}

void
obs_row_complete(const ObsTarget *target, ObsRowValue *row, const ObsRowValue *older)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (!row[i].known)
			row[i] = older[i];
	}
}
