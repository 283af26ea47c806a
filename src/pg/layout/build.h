/*
 * build.h
 *		Resolves a foreign table's definition into an ObsLayout.
 */
#ifndef OBS_LAYOUT_BUILD_H
#define OBS_LAYOUT_BUILD_H

#include "utils/relcache.h"

#include "pg/layout/layout.h"
#include "pg/layout/column_list.h"

/*
 * Resolves an obs_fdw table in the current memory context, or raises an error that says what is
 * wrong with its definition. "overrides" are table options (DefElems with string values) that
 * replace its own. Opens no file and checks no privilege.
 */
extern ObsLayout *obs_layout_build(Relation rel, List *overrides);

/* The same for a table that the user names: locks it, and requires SELECT on all of it. */
extern ObsLayout *obs_layout_open(Oid relid, List *overrides);

/* The same for a reader that goes on after any bad value, whatever the table's on_error says. */
extern ObsLayout *obs_layout_open_tolerant(Oid relid);

/* The same for a table that does not exist yet. "columns" are ObsColumnDefinitions. */
extern ObsLayout *obs_layout_from_definitions(const char *name, const ObsOptions *options,
											  List *columns);

/* Resolves one such column by itself, without what ties it to others. */
extern const ObsField *obs_layout_lone_field(const ObsOptions *options,
											 const ObsColumnDefinition *column);

/*
 * A field for a source that the table need not declare, such as "joseqn", to use with
 * obs_record_field. NULL if this table's format or TYPE has no such source.
 */
extern ObsField *obs_layout_source_field(const ObsLayout *layout, const char *source, Oid typid);

#endif
