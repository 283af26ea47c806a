/*
 * locate.h
 *		Where a stored field lies in one record, if it is there at all.
 *
 * Three things decide that. The field's only_if and null indicator say whether the record has it.
 * The record's placement says how far it has moved, and which elements of an array exist. Its
 * length_from says how much of it is used. Each of those leads to other fields, which are located
 * in the same way; the layout has been checked for circles.
 */
#ifndef OBS_RECORD_LOCATE_H
#define OBS_RECORD_LOCATE_H

#include "pg/record/record.h"

/* An offset: the field or element is not in this record, and reads as NULL. */
#define OBS_ABSENT (-1)

/* A whole field in one record */
typedef struct ObsPlace
{
	int offset; /* of its first byte, or OBS_ABSENT */
	int size;	/* from there to the end of its last element */

	/* For an array, the size of each dimension: that of the longest row in this record */
	int shape[MAXDIM];
	int nelements; /* their product, which is 1 for a single field */
} ObsPlace;

/* The bytes of a single field or element, ready for pg/datum/decode.h */
typedef struct ObsFieldBytes
{
	const ObsField *field; /* the field itself, or "cut" if it has length_from */
	const uint8 *bytes;	   /* field->length of them; NULL if the value is NULL for lack of any */
	ObsField cut;
} ObsFieldBytes;

/*
 * Whether only_if, the kind of journal entry and the null indicator let the record have the field.
 */
extern ObsStatus obs_record_has_field(const ObsLayout *layout, const ObsRecord *record,
									  const ObsField *field, bool *present);

/*
 * The offset of the field, or of the element that record->element names, by the placement alone.
 * OBS_ABSENT if a count leaves it out. Returns OBS_BAD_COUNT if that cannot be known.
 */
extern ObsStatus obs_record_offset(const ObsRecord *record, const ObsField *field, int *offset);

/*
 * How many elements dimension "d" has within the element that the record names, or OBS_UNKNOWN or
 * OBS_NO_COUNT.
 */
extern int obs_record_dimension(const ObsRecord *record, const ObsField *field, int d);

/*
 * Presence and offset for a whole field. An array with no elements has the offset that they would
 * have.
 */
extern ObsStatus obs_record_locate(const ObsLayout *layout, const ObsRecord *record,
								   const ObsField *field, ObsPlace *place);

/* Sets record->element to an element of an array, counted from 0 in the order of place->shape. */
extern void obs_record_choose_element(ObsRecord *record, const ObsField *field,
									  const ObsPlace *place, int element);

/*
 * Gives the bytes at "offset", cut by length_from. Where the record ends too soon and "lenient"
 * allows it, they are a padded copy, or none if the field is wholly past the end.
 */
extern ObsStatus obs_record_bytes(const ObsLayout *layout, const ObsRecord *record,
								  const ObsField *field, int offset, bool lenient,
								  ObsFieldBytes *found);

/* Finds a single field that something else depends on. That is lenient about short records. */
extern ObsStatus obs_record_find(const ObsLayout *layout, const ObsRecord *record,
								 const ObsField *field, ObsFieldBytes *found);

/*
 * Reads a field that counts something. Gives OBS_NO_COUNT if it is NULL, and OBS_UNKNOWN unless it
 * is from 0 to "most". *absent says that the record has no such field at all.
 */
extern int obs_record_count(const ObsLayout *layout, const ObsRecord *record,
							const ObsField *counter, int most, bool *absent);

/* True if the bytes equal one of the condition's values. That takes no account of its "negated". */
extern bool obs_condition_equals(const ObsCondition *condition, const ObsFieldBytes *found);

#endif
