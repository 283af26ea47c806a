/*
 * layout.h
 *		A foreign table's options, resolved and checked against each other.
 *
 * A layout is a list of fields, one for each column, and a tree of the OCCURS that vary in size.
 * Each field names its node in that tree. Most layouts are flat: the tree is only its root, and
 * every field is at its declared offset. Otherwise pg/record/placement.c places the tree for each
 * record.
 */
#ifndef OBS_LAYOUT_LAYOUT_H
#define OBS_LAYOUT_LAYOUT_H

#include "utils/relcache.h"

#include "core/frame/framer.h"
#include "pg/layout/field.h"
#include "pg/layout/option_list.h"

/* An object, library or member option, as a journal header holds it. */
typedef struct ObsNameFilter
{
	int offset;
	uint8 name[10];
} ObsNameFilter;

typedef struct ObsLayout
{
	Oid relid;
	const char *name;
	ObsOptions options;
	ObsFraming framing; /* record_length is 0 where each file of a journal has its own */
	bool short_records_null;
	ObsWarnings *warnings;

	int ncolumns; /* in the row, dropped ones included */
	int nfields;
	int nall;
	ObsField *fields; /* "nfields" for the live columns, in order; then those of hidden_columns */

	List *matches;	/* ObsConditions that a record must meet to be a row */
	int end;		/* where the last stored field ends */
	int needed_end; /* where the last field that every record must hold ends */

	List *parent_rules;			   /* of ObsParentRule */
	const ObsField *rows_of;	   /* the array whose elements are the rows, or NULL */
	const ObsField *length_column; /* for OBS_LENGTH_FIELD */
	bool ends_by_fields; /* for OBS_COMPUTED: records end where the fields that they have do */

	ObsRepeat *root;
	int full_length; /* a record this long, less what its counts leave out, holds every field */

	/* journals */
	ObsJournalGeometry geometry;
	int image_length; /* 0 if there are no image columns */
	int nname_filters;
	ObsNameFilter name_filters[3];
	int names_offset; /* of JOOBJ */

	/* The option entry as the header has it, or all zero */
	uint8 entry_kind[3];
	int code_offset;

	/*
	 * The span, in microseconds from 2000. An end that is not set is the least or greatest int64.
	 */
	bool has_span;
	int64 valid_after;
	int64 valid_through;
	const ObsDatetimeFormat *job_date; /* in TYPE1 and 2, if job_date_format is set */
} ObsLayout;

static inline bool
obs_layout_is_journal(const ObsLayout *layout)
{
	return layout->options.format == OBS_FORMAT_JOURNAL;
}

static inline bool
obs_layout_is_flat(const ObsLayout *layout)
{
	return layout->root->children == NIL;
}

/* Raises an error about the table's definition. "hint" may be NULL. */
extern void obs_layout_refuse(const ObsLayout *layout, const char *detail, const char *hint)
	__attribute__((noreturn));

/* True if passing over a bad field can take a subtransaction. */
extern bool obs_layout_needs_subtransactions(const ObsLayout *layout);

/* True if record n of a file that is not compressed can be read without those before it. */
static inline bool
obs_layout_allows_jumps(const ObsLayout *layout)
{
	return layout->framing.format == OBS_FIXED && layout->parent_rules == NIL;
}

/* NULL if there is no such column. It does not find a hidden field. */
extern ObsField *obs_layout_find(const ObsLayout *layout, const char *name);

/*
 * The field that an option names, hidden or not, or NULL. A name that is not in quotes may be in
 * any case.
 */
extern const ObsField *obs_layout_find_named(const ObsLayout *layout, const ObsListItem *name);

/* The names of the columns in the option key, or NIL. It is an error if one of them is gone. */
extern List *obs_layout_key_names(const ObsLayout *layout);

/* The name in an option that names one column. It may be given as it is, whatever it holds. */
extern ObsListItem obs_layout_single_name(const ObsLayout *layout, const char *option,
										  const char *text);

#endif
