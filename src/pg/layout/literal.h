/*
 * literal.h
 *		The text of constant, match or only_if as a value of a column's type.
 */
#ifndef OBS_LAYOUT_LITERAL_H
#define OBS_LAYOUT_LITERAL_H

#include "pg/layout/field.h"

/*
 * Reads the text as an SQL literal would be read, and raises the same errors, but never rounds it.
 * Notes a warning if another session could read it as another value.
 */
extern Datum obs_literal_value(const ObsField *field, const char *text);

#endif
