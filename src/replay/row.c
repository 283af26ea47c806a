/*
 * row.c
 *		A row of the target, as far as the journal gives it.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "replay/row.h"

bool
obs_cells_equal(const ObsTargetColumn *column, const ObsCell *a, const ObsCell *b)
{
	TypeCacheEntry *type = column->type;

	if (a->isnull || b->isnull)
		return a->isnull == b->isnull;
	if (datum_image_eq(a->value, b->value, type->typbyval, type->typlen))
		return true;
	return OidIsValid(type->eq_opr) &&
		   DatumGetBool(
			   FunctionCall2Coll(&type->eq_opr_finfo, column->collation, a->value, b->value));
}

bool
obs_keys_equal(const ObsTarget *target, const ObsCell *a, const ObsCell *b)
{
	for (int i = 0; i < target->nkeys; i++)
	{
		int key = target->keys[i];

		if (!obs_cells_equal(&target->columns[key], &a[key], &b[key]))
			return false;
	}
	return true;
}

char *
obs_cell_text(const ObsTargetColumn *column, const ObsCell *cell)
{
	Oid output;
	bool varlena;

	if (cell->isnull)
		return "NULL";
	getTypeOutputInfo(column->typid, &output, &varlena);
	return quote_literal_cstr(OidOutputFunctionCall(output, cell->value));
}

const ObsTargetColumn *
obs_row_lacks(const ObsTarget *target, const ObsCell *row)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (!row[i].known)
			return &target->columns[i];
	}
	return NULL;
}

void
obs_row_complete(const ObsTarget *target, ObsCell *row, const ObsCell *older)
{
	for (int i = 0; i < target->ncolumns; i++)
	{
		if (!row[i].known)
			row[i] = older[i];
	}
}
