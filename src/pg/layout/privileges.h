/*
 * privileges.h
 *		Who may name a file, use a table's layout, and see a file's bytes.
 */
#ifndef OBS_LAYOUT_PRIVILEGES_H
#define OBS_LAYOUT_PRIVILEGES_H

/* "action" completes "permission denied to ...". */
extern void obs_require_read_role(const char *action);
extern void obs_require_write_role(const char *action);
extern void obs_require_program_role(const char *action);

/* Raises an error unless the schema exists, and the current user has USAGE on it. */
extern void obs_require_schema(Oid schema);

/* Raises an error unless the current user has SELECT on the whole table. */
extern void obs_require_select(Oid relid);

/* False without SELECT on the whole table, and under the row security of a parent. */
extern bool obs_may_see_bytes(Oid relid);

/* The same for bytes that no column declares: only the owner, who could add a column for them. */
extern bool obs_may_see_whole_records(Oid relid);

#endif
