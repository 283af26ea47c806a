/*
 * privileges.c
 *		Who may name a file, use a table's layout, and see a file's bytes.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/partition.h"
#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "pg/compat/compat.h"
#include "pg/layout/privileges.h"

static void
require_role(Oid role, const char *action)
{
	if (!has_privs_of_role(GetUserId(), role))
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE), errmsg("permission denied to %s", action),
				 errdetail("Only roles with privileges of the \"%s\" role may do so.",
						   GetUserNameFromId(role, false))));
}

void
obs_require_read_role(const char *action)
{
	require_role(ROLE_PG_READ_SERVER_FILES, action);
}

void
obs_require_write_role(const char *action)
{
	require_role(ROLE_PG_WRITE_SERVER_FILES, action);
}

void
obs_require_program_role(const char *action)
{
	require_role(ROLE_PG_EXECUTE_SERVER_PROGRAM, action);
}

void
obs_require_schema(Oid schema)
{
	const char *name = get_namespace_name(schema);

	if (name == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_SCHEMA),
						errmsg("schema with OID %u does not exist", schema)));
	(void) LookupExplicitNamespace(name, false);
}

void
obs_require_select(Oid relid)
{
	AclResult result = pg_class_aclcheck(relid, GetUserId(), ACL_SELECT);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, get_relkind_objtype(get_rel_relkind(relid)), get_rel_name(relid));
}

bool
obs_may_see_bytes(Oid relid)
{
	ListCell *cell;

	if (pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		return false;

	/* A foreign table has no row security of its own, but a parent's reaches it. */
	List *parents = get_rel_relispartition(relid) ? get_partition_ancestors(relid) : NIL;

	foreach(cell, parents)
		if (check_enable_rls(lfirst_oid(cell), InvalidOid, true) == RLS_ENABLED)
			return false;
	return true;
}

bool
obs_may_see_whole_records(Oid relid)
{
	return obs_owns_table(relid) && obs_may_see_bytes(relid);
}
