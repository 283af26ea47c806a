/*
 * layout.h
 *		A foreign table's options, resolved and checked against each other.
 */
#ifndef OBS_LAYOUT_LAYOUT_H
#define OBS_LAYOUT_LAYOUT_H

#include "utils/relcache.h"

#include "pg/layout/field.h"

/* Arrays that share a count and start within one stride: one OCCURS DEPENDING ON. */
typedef struct ObsGroup
{
	const ObsField *counter;
	int max_count;
	int stride;
	int start;
	int end;
} ObsGroup;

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
	ObsField *fields; /* a field for each live column, in order */

	List *matches;	/* ObsConditions that a record must meet to be a row */
	int end;		/* where the last stored field ends */
	int needed_end; /* where the last field that every record must hold ends */

	int ngroups;
	ObsGroup *groups; /* in order of offset */

	/* journals */
	ObsJournalGeometry geometry;
	int image_length; /* 0 if there are no image columns */
	int nname_filters;
	ObsNameFilter name_filters[3];
} ObsLayout;

static inline bool
obs_layout_is_journal(const ObsLayout *layout)
{
	return layout->options.format == OBS_FORMAT_JOURNAL;
}

/*
 * Resolves an obs_fdw table in the current memory context, or raises an error that says what is
 * wrong with its definition. "overrides" are table options (DefElems with string values) that
 * replace its own. Opens no file and checks no privilege.
 */
extern ObsLayout *obs_layout_build(Relation rel, List *overrides);

/* The same for a table that the user names: locks it, and requires SELECT on all of it. */
extern ObsLayout *obs_layout_open(Oid relid, List *overrides);

/* True if passing over a bad field can take a subtransaction. */
extern bool obs_layout_needs_subtransactions(const ObsLayout *layout);

/* NULL if there is no such column. */
extern ObsField *obs_layout_find(const ObsLayout *layout, const char *name);

/*
 * A field for a source that the table need not declare, such as "joseqn", to use with
 * obs_record_field. NULL if this table's format or TYPE has no such source.
 */
extern ObsField *obs_layout_source_field(const ObsLayout *layout, const char *source, Oid typid);

#endif
