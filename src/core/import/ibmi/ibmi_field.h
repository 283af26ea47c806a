/*
 * IBM i's data types, which DDS and DSPFFD name by the same letters.
 */
#ifndef OBS_IBMI_IBMI_FIELD_H
#define OBS_IBMI_IBMI_FIELD_H

#include "core/import/parser.h"

#define OBS_IBMI_MAX_RECORD 32766

typedef struct ObsIbmiField
{
	ObsImportPlace place;
	const char *name;
	const char *alias;
	const char *description;
	char type;
	int bytes; /* the length prefix included */
	int digits;
	int decimals;
	int ccsid; /* 0 if not stated */
	bool varying;
	bool nullable;
	bool digits_are_declared; /* not so in DSPFFD, which shows an SQL SMALLINT as 4 digits */
	const char *form;		  /* of a date or time, from obs_ibmi_form(); NULL for *ISO */
} ObsIbmiField;

/* The datetime_format for a DATFMT (type L) or TIMFMT (type T); NULL if there is none such. */
extern const char *obs_ibmi_form(char type, ObsSlice name);

/* The bytes that a date or time takes in that form. */
extern int obs_ibmi_form_bytes(char type, const char *form);

/* Checks that the type, bytes and digits agree, and adds the field to the current table. */
extern bool obs_ibmi_add_field(ObsImport *import, const ObsIbmiField *source, int offset,
							   int field_number);

#endif
