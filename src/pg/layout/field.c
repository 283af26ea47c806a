/*
 * field.c
 *		The error for a column whose definition is wrong.
 */
#include "postgres.h"

#include "pg/layout/field.h"

void
obs_field_refuse(const ObsField *field, const char *detail, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_TABLE_DEFINITION),
					errmsg("invalid definition of column \"%s\"", field->name),
					errdetail_internal("%s", detail), hint ? errhint("%s", hint) : 0));
}
