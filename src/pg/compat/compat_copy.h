/*
 * compat_copy.h
 *		What differs between PostgreSQL's versions in running a COPY.
 */
#ifndef OBS_COMPAT_COMPAT_COPY_H
#define OBS_COMPAT_COMPAT_COPY_H

#include "executor/executor.h"
#include "parser/parse_node.h"
#include "tcop/tcopprot.h"

#if PG_VERSION_NUM < 150000
#define pg_analyze_and_rewrite_fixedparams pg_analyze_and_rewrite
#endif

/* Where CopyFromState.defexprs has the expression of the nth default, which is for "place". */
static inline int
obs_compat_default_index(int n, int place)
{
	return PG_VERSION_NUM >= 160000 ? place : n;
}

/* Raises an error unless the user may insert into these columns of the parser's one table. */
static inline void
obs_compat_require_insert(ParseState *pstate, ParseNamespaceItem *table, Bitmapset *columns)
{
#if PG_VERSION_NUM >= 160000
	table->p_perminfo->requiredPerms = ACL_INSERT;
	table->p_perminfo->insertedCols = columns;
	ExecCheckPermissions(pstate->p_rtable, pstate->p_rteperminfos, true);
#else
	table->p_rte->requiredPerms = ACL_INSERT;
	table->p_rte->insertedCols = columns;
	ExecCheckRTPerms(pstate->p_rtable, true);
#endif
}

static inline void
obs_compat_run_to_end(QueryDesc *query)
{
#if PG_VERSION_NUM >= 180000
	ExecutorRun(query, ForwardScanDirection, 0);
#else
	ExecutorRun(query, ForwardScanDirection, 0, true);
#endif
}

#endif
