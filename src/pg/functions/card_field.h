/*
 * card_field.h
 *		A column as OSB's control cards describe it.
 */
#ifndef OBS_FUNCTIONS_CARD_FIELD_H
#define OBS_FUNCTIONS_CARD_FIELD_H

#include "pg/layout/layout.h"

#define OBS_CARD_NAME_LENGTH 16
#define OBS_CARD_VALUE_WIDTH 50

typedef struct ObsCardField
{
	const ObsField *field;
	const char *name;
	const char *syntax;
	char semantic_type; /* a blank if it has none */
	int length;
	int decimals;
	const char *null_equivalent; /* "" for the default */
	const char *constant;		 /* NULL for a field of the file */
} ObsCardField;

/* For a stored field or a constant. What OSB cannot describe is an error that names the column. */
extern ObsCardField *obs_card_field(const ObsLayout *layout, const ObsField *field);

extern void obs_card_refuse(const ObsField *field, const char *detail) __attribute__((noreturn));

/* The name in upper case, or NULL if it can be no name of OSB's. */
extern const char *obs_card_name(const char *name);

#define OBS_CARD_NAME_RULE "A name has up to 16 characters from A-Z, 0-9, @, #, $ and _."

#endif
