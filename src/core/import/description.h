/*
 * What every kind of layout is parsed into: a list of tables, each with its
 * fields, its warnings, or the problem that stops its import. Names are as the
 * layout spells them, and nothing here knows SQL: src/pg/import chooses the
 * columns' names, types and options. Strings are UTF-8.
 */
#ifndef OBS_IMPORT_DESCRIPTION_H
#define OBS_IMPORT_DESCRIPTION_H

#include <stdbool.h>

#define OBS_IMPORT_MAX_DIMENSIONS 6

/* What a field's bytes mean, which decides the column's type. */
typedef enum ObsImportValue
{
	OBS_IMPORT_TEXT,
	OBS_IMPORT_BYTES,
	OBS_IMPORT_DECIMAL, /* "digits" digits, moved by "decimals" */
	OBS_IMPORT_BINARY,	/* whatever "length" bytes hold, moved by "decimals" */
	OBS_IMPORT_FLOAT,
	OBS_IMPORT_DECFLOAT,
	OBS_IMPORT_DATE,
	OBS_IMPORT_TIME,
	OBS_IMPORT_TIMESTAMP,
	OBS_IMPORT_BOOLEAN,
} ObsImportValue;

/* Whether a binary field can hold a value that has more digits than it declares. */
typedef enum ObsImportRange
{
	OBS_IMPORT_ANY_VALUE,	 /* it can: COMP-5, or an SQL integer */
	OBS_IMPORT_DIGITS_USUAL, /* only if it was written past its declaration: DDS type B */
	OBS_IMPORT_DIGITS_ONLY,	 /* it cannot: COMP */
} ObsImportRange;

/* The named groups around a field, innermost first. */
typedef struct ObsImportGroup
{
	const char *name;
	const struct ObsImportGroup *outer;
} ObsImportGroup;

/* An OCCURS. Its offset is that of its first element, with every table at its largest. */
typedef struct ObsImportRepeat
{
	struct ObsImportRepeat *next;
	const char *name; /* its own, or else that of the first item in it that has one */
	const struct ObsImportRepeat *outer;
	int dimensions; /* 1 for one that is in no other */
	int offset;
	int count; /* the most */
	int stride;
	const struct ObsImportField *counter; /* NULL without DEPENDING ON */

	bool varies;	  /* it has a counter, or a repeat within it has */
	bool has_columns; /* a field that is not hidden lies in it, at any depth */

	/* The arrays of its fields would not show a scan where it begins and how it varies. */
	bool needs_marker;
} ObsImportRepeat;

/* A level-88 condition name, with its values in the form of the option match. */
typedef struct ObsImportCondition
{
	struct ObsImportCondition *next;
	const char *name;
	const char *values; /* NULL if one of them has no such form */
} ObsImportCondition;

/* Members that bear a column option's name hold its value, or NULL or 0 to leave it out. */
typedef struct ObsImportField
{
	struct ObsImportField *next;
	const char *name;
	const char *short_name; /* IBM i's system name, when "name" is an alias */
	const char *description;
	const ObsImportGroup *group;
	int line;			 /* 0 if the field comes from a copied or referenced source */
	const char *warning; /* a sentence that the user must see if the field becomes a column */
	bool name_is_cut;	 /* the layout has a longer name, which long_names would take */
	bool is_group;		 /* it stands for a group's items, as the host asked */
	bool hidden;		 /* it gets no column, and is here because it counts something */
	int key_place;		 /* among the fields of the table's key, from 1; else 0 */

	ObsImportValue value;
	int digits;
	int decimals;
	bool point_is_written;	/* so "decimals" shapes the type, and is not implied */
	bool double_byte;		/* graphic in the table's CCSID, not UTF-16 */
	bool mixed;				/* text with double-byte runs, in the table's CCSID */
	bool maybe_double_byte; /* graphic in UTF-16, unless a compiler option said otherwise */
	bool unconverted;		/* text that is tagged with CCSID 65535, and so is bytes */
	bool nullable;			/* has a null indicator that only a journal shows */
	ObsImportRange range;	/* of a binary field */

	const char *syntax; /* NULL for a constant */
	int offset;
	int length;
	const char *sign;
	const char *datetime_format;
	const char *null_equivalent;
	const char *blank_decimal;
	const char *constant;
	int ccsid;
	int field_number; /* 0 where the layout does not show it */

	const ObsImportRepeat *repeat; /* the innermost that it lies in, or NULL */
	const struct ObsImportField *length_from;
} ObsImportField;

/* A sentence for the user, and where in the layout it arose. */
typedef struct ObsImportNote
{
	struct ObsImportNote *next;
	const char *member; /* a copied or referenced source; NULL for the layout itself */
	int line;			/* 0 if it is about no one line */
	const char *text;
	const char *format; /* from which the text was made; it tells kinds of note apart */
} ObsImportNote;

/* What cards say of their file's records. */
typedef enum ObsImportFraming
{
	OBS_IMPORT_UNSTATED,
	OBS_IMPORT_FIXED,
	OBS_IMPORT_VARIABLE,
} ObsImportFraming;

/* What sort of IBM i file a layout describes. All other layouts count as physical. */
typedef enum ObsImportFileType
{
	OBS_IMPORT_PHYSICAL,
	OBS_IMPORT_LOGICAL, /* a view of, or an index on, physical files */
	OBS_IMPORT_DEVICE,	/* a screen or a report, which stores no records */
} ObsImportFileType;

typedef struct ObsImportTable
{
	struct ObsImportTable *next;
	const char *name;		 /* if the layout gives one */
	const char *record_name; /* the 01 level or record format */
	const char *description;
	int record_length;
	ObsImportFraming framing;
	const char *character_set; /* OSB's name for it */
	int suggested_ccsid;	   /* 0 if that name is unknown */
	ObsImportFileType file_type;
	bool decimal_comma; /* the layout itself says DECIMAL-POINT IS COMMA */

	ObsImportField *fields;
	ObsImportField *last_field;
	int field_count;
	ObsImportRepeat *repeats; /* in order of offset, and each before those within it */

	int key_count;
	int parameter_count; /* how many of the key's first fields are an OSB table's parameters */

	/* Under record_types, a copybook has a table for each type, in their order. */
	const char *type_name;
	int type_length;					  /* where this type's last field or filler ends */
	const ObsImportField *type_field;	  /* NULL if no item has that name; in no table's list */
	const ObsImportCondition *conditions; /* of every item on the type field's bytes */

	ObsImportNote *warnings;
	int warning_count;		/* more than are listed, if there were many */
	ObsImportNote *problem; /* if set, only "name", "file_type" and "next" mean anything */
} ObsImportTable;

#endif
