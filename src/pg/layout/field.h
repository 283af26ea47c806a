/*
 * field.h
 *		One column's options, resolved: where its value comes from and how it is stored.
 */
#ifndef OBS_LAYOUT_FIELD_H
#define OBS_LAYOUT_FIELD_H

#include "utils/array.h"

#include "core/codec/decimal.h"
#include "core/codec/number.h"
#include "core/codec/text.h"
#include "pg/layout/options.h"
#include "pg/layout/syntax.h"
#include "pg/layout/warning.h"
#include "pg/value/type.h"

typedef enum ObsOrigin
{
	/* stored at an offset, in a syntax */
	OBS_FROM_RECORD,
	OBS_FROM_HEADER, /* of a journal entry */
	OBS_FROM_IMAGE,

	OBS_FROM_CONSTANT,
	OBS_FROM_RECORD_NUMBER,
	OBS_FROM_RECORD_OFFSET,
	OBS_FROM_ELEMENT_NUMBER, /* under rows_of */
	OBS_FROM_FILE_NAME,
	OBS_FROM_RECORD_BYTES,
	OBS_FROM_JOESD,
	OBS_FROM_JONVI,
	OBS_FROM_ENTRY_DESCRIPTION,
	OBS_FROM_OMITTED_COLUMNS,
} ObsOrigin;

/* An item of null_equivalent, match or only_if: something that a field can equal. */
typedef enum ObsValueKind
{
	OBS_VALUE_BYTES,  /* the field's whole length */
	OBS_VALUE_EMPTY,  /* a length prefix of 0 */
	OBS_VALUE_NUMBER, /* with decimals applied */
	OBS_VALUE_TEXT,	  /* in the database's encoding, without padding */
	OBS_VALUE_DATUM,  /* a date, time, timestamp or boolean of the column's type */
	OBS_VALUE_RANGE,  /* of bytes, numbers or Datums */
} ObsValueKind;

typedef struct ObsValue
{
	ObsValueKind kind;
	const char *spelling; /* as the option has it */
	const uint8 *bytes;
	const ObsDecimal *number;
	const char *text;
	Datum datum;
	const struct ObsValue *low; /* the ends of a range, which are both in it */
	const struct ObsValue *high;
} ObsValue;

typedef struct ObsValueList
{
	int count;
	ObsValue *items;
} ObsValueList;

/* A match, match_not or only_if. */
typedef struct ObsCondition
{
	const struct ObsField *field; /* the field to look at */
	ObsValueList values;
	bool negated;
	struct ObsConditionMemo *memo; /* the outcomes for the bytes met so far, or NULL */
} ObsCondition;

/* A type field has few values, so a condition on a short one is decided once for each. */
#define OBS_MEMO_SIZE 64

typedef struct ObsConditionMemo
{
	uint64 bytes[OBS_MEMO_SIZE];
	uint8 outcomes[OBS_MEMO_SIZE]; /* 0 for an unused entry */
} ObsConditionMemo;

/*
 * A node of the layout's tree: an OCCURS whose size is not the same in every record, since either
 * its own count or one within it depends on a field. The root stands for the record. Offsets are
 * as they are declared, which is with every count at its most.
 */
typedef struct ObsRepeat
{
	const struct ObsField *counter; /* NULL if there are always max_count elements */
	int max_count;
	int stride;
	int start; /* of the first field in its first element */
	int end;   /* of the last field in its last element */

	int depth;		/* which dimension it is to its fields, from 0; -1 for the root */
	int index;		/* among its parent's children */
	List *children; /* the ObsRepeats in each element, in the order of their ends */

	/* Only records that meet an only_if have it, so it may share its bytes with another such. */
	bool is_branch;
} ObsRepeat;

/* What the fields with one from_record and across have in common: how to find their record. */
typedef struct ObsParentRule
{
	int index; /* in layout->parent_rules */
	const ObsCondition *is_parent;
	const ObsCondition *may_lie_between; /* NULL if any record may */
	ObsRepeat *root;					 /* of the tree of the parent's fields */
	int end;							 /* how much of the parent its fields need */
	const struct ObsField *witness;		 /* the column that reports a missing parent, or NULL */
} ObsParentRule;

/* One of the OCCURS that a field lies in. */
typedef struct ObsDimension
{
	int count; /* the most */
	int stride;
	const ObsRepeat *repeat; /* NULL if its size is fixed, and then so is that of the later ones */
} ObsDimension;

typedef struct ObsField
{
	const char *name;
	int column; /* index in the row: the attribute number less one; -1 if the field is hidden */
	ObsOrigin origin;
	ObsOptions options; /* as declared, for messages and for resolving */

	ObsType type; /* of the column, or of an array's elements */
	bool not_null;
	const ObsParentRule *parent_rule; /* NULL for a field of the row's own record */
	int level;						  /* for OBS_FROM_ELEMENT_NUMBER: its dimension, from 0 */
	ObsWarnings *warnings;			  /* the layout's */

	/* After obs_field_retype: the field as it was declared. Its values must survive the change. */
	const struct ObsField *declared;

	/* The rest, but for "constant", is for stored fields. */
	const ObsSyntax *syntax;
	int offset; /* from the start of the record, for an image field too */
	int length; /* of the field, or of one element */
	int end;	/* of the field, or of the last element */
	int decimals;
	ObsNumberForm form;
	bool ieee;
	ObsBlankDecimal blank_decimal;
	ObsBlankBinary blank_binary; /* never NULL, which is among the null-equivalents instead */
	bool replace_invalid_text;
	bool visual_order;
	char decimal_point;
	const ObsCharset *charset;
	const ObsDatetimeFormat *datetime; /* NULL for other types, and for OSB's count of days */

	ObsValueList nulls; /* NULL is written as the first */
	bool default_nulls; /* they are format osb's own, under which the empty string is null */

	const ObsCondition *only_if;

	const ObsType *array; /* the column's type if it has occurs, else NULL */
	int ndims; /* those of the array; or under rows_of, those of the row that the field lies in */
	ObsDimension dims[MAXDIM]; /* outermost first */

	/*
	 * Its place in the tree: the innermost node that holds it, and how many children of that move
	 * it
	 */
	const ObsRepeat *within;
	int repeats_before;

	/* The field that length_from names. In a copy made by obs_field_cut, "used" is what it says. */
	const struct ObsField *length_from;
	int used;
	bool unpadded; /* an array on the same bytes and count says that only those are in the record */

	int field_number;		/* of an image field: its null indicator, from 1 */
	bool binary_in_code_b;	/* JOOBJ and JOLIB hold no text in entries of code B */
	bool lacks_date_format; /* JODATE cannot be read without job_date_format */

	Datum constant;
} ObsField;

static inline bool
obs_field_is_stored(const ObsField *field)
{
	return field->origin == OBS_FROM_RECORD || field->origin == OBS_FROM_HEADER ||
		   field->origin == OBS_FROM_IMAGE;
}

/* True if a stored field has the same place and size in every record. */
static inline bool
obs_field_has_fixed_place(const ObsField *field)
{
	return field->only_if == NULL && field->repeats_before == 0 && field->dims[0].repeat == NULL &&
		   field->parent_rule == NULL && !field->unpadded;
}

/* True if a low count can move the field, or some of its elements, from the declared offset. */
static inline bool
obs_field_can_move(const ObsField *field)
{
	const ObsRepeat *outermost = field->dims[0].repeat;

	return field->repeats_before > 0 ||
		   (outermost && (outermost->index > 0 || outermost->children != NIL));
}

/* False for a column that no record can make bad, and so need not be judged. */
static inline bool
obs_field_can_be_bad(const ObsField *field)
{
	if (obs_field_is_stored(field) || field->parent_rule)
		return !field->lacks_date_format;
	return field->not_null || field->type.domain || field->type.typmod >= 0 ||
		   (field->type.class == OBS_TYPE_INTEGER && field->type.max < PG_INT64_MAX);
}

/* The places that a numeric shows if it is made from a whole number and the field's decimals. */
static inline int
obs_field_display_scale(const ObsField *field)
{
	if (field->type.class != OBS_TYPE_NUMERIC)
		return 0;
	return Max(field->type.precision > 0 ? field->type.scale : field->decimals, 0);
}

/* The bytes for each one that length_from counts. */
static inline int
obs_field_length_unit(const ObsField *field)
{
	return field->syntax->unit == OBS_UNIT_BYTE ? 1 : 2;
}

/* A copy of a field with length_from, to decode a value that has so many bytes. */
static inline const ObsField *
obs_field_cut(const ObsField *field, int used, ObsField *copy)
{
	Assert(field->length_from != NULL && used >= 0 && used <= field->length);
	*copy = *field;
	copy->used = used;
	return copy;
}

/* Raises an error about the column's definition. "hint" may be NULL. */
extern void obs_field_refuse(const ObsField *field, const char *detail, const char *hint)
	__attribute__((noreturn));

#endif
