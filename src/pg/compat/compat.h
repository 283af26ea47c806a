/*
 * compat.h
 *		What differs between PostgreSQL 14 and 18, for the scan.
 */
#ifndef OBS_COMPAT_COMPAT_H
#define OBS_COMPAT_COMPAT_H

#include "catalog/pg_class.h"
#include "commands/explain.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "optimizer/pathnode.h"
#include "utils/acl.h"

#if PG_VERSION_NUM < 140000
#error "obs_fdw needs PostgreSQL 14 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#include "varatt.h"
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define obs_vacuum_delay_point() vacuum_delay_point(true)
#else
#define obs_vacuum_delay_point() vacuum_delay_point()
#endif

#if PG_VERSION_NUM < 160000
extern void _PG_init(void); /* NOLINT(bugprone-reserved-identifier): the name is core's */
#endif

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

/* Whether an input function can refuse its text without raising an error */
#define OBS_SOFT_ERRORS (PG_VERSION_NUM >= 160000)

/* Whether a subtransaction can begin in parallel mode */
#define OBS_PARALLEL_SUBTRANSACTIONS (PG_VERSION_NUM >= 170000)

#if PG_VERSION_NUM < 160000
#define obs_owns_table(relid) pg_class_ownercheck(relid, GetUserId())
#else
#define obs_owns_table(relid) object_ownercheck(RelationRelationId, relid, GetUserId())
#endif

/* Returns the refusal, or NULL. Without OBS_SOFT_ERRORS a refusal is raised. */
static inline ErrorData *
obs_call_input(FmgrInfo *input, char *text, Oid parameter, int32 typmod, Datum *result)
{
#if OBS_SOFT_ERRORS
	ErrorSaveContext saved = {.type = T_ErrorSaveContext, .details_wanted = true};

	InputFunctionCallSafe(input, text, parameter, typmod, (Node *) &saved, result);
	return saved.error_data;
#else
	*result = InputFunctionCall(input, text, parameter, typmod);
	return NULL;
#endif
}

#if PG_VERSION_NUM >= 160000
#define obs_group_clause(root) ((root)->processed_groupClause)
#else
#define obs_group_clause(root) ((root)->parse->groupClause)
#endif

/* An unordered path that gives a relation's groups. */
static inline Path *
obs_create_upper_path(PlannerInfo *root, RelOptInfo *rel, double rows, Cost startup, Cost total)
{
#if PG_VERSION_NUM >= 180000
	return (Path *) create_foreign_upper_path(root, rel, NULL, rows, 0, startup, total, NIL, NULL,
											  NIL, NIL);
#elif PG_VERSION_NUM >= 170000
	return (Path *) create_foreign_upper_path(root, rel, NULL, rows, startup, total, NIL, NULL, NIL,
											  NIL);
#else
	return (Path *) create_foreign_upper_path(root, rel, NULL, rows, startup, total, NIL, NULL,
											  NIL);
#endif
}

/* An unordered path over a base relation. */
static inline Path *
obs_create_scan_path(PlannerInfo *root, RelOptInfo *rel, double rows, Cost startup, Cost total)
{
#if PG_VERSION_NUM >= 180000
	return (Path *) create_foreignscan_path(root, rel, NULL, rows, 0, startup, total, NIL,
											rel->lateral_relids, NULL, NIL, NIL);
#elif PG_VERSION_NUM >= 170000
	return (Path *) create_foreignscan_path(root, rel, NULL, rows, startup, total, NIL,
											rel->lateral_relids, NULL, NIL, NIL);
#else
	return (Path *) create_foreignscan_path(root, rel, NULL, rows, startup, total, NIL,
											rel->lateral_relids, NULL, NIL);
#endif
}

#endif
