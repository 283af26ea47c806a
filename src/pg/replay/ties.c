/*
 * ties.c
 *		What makes the order of writes to different rows of the target matter.
 *
 * Joining a row's edits (fold.c) writes some of them early, and skips others. That is safe only
 * where nothing compares the row with other rows, or watches it. So the target and its partitions
 * are searched for the columns of unique and exclusion constraints, for foreign keys to the target
 * itself, and for users' triggers.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "optimizer/optimizer.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "pg/replay/ties.h"

static void
tie_column(const ObsTarget *target, ObsTies *ties, Relation rel, int number)
{
	Form_pg_attribute attribute =
		number > 0 ? TupleDescAttr(RelationGetDescr(rel), number - 1) : NULL;

	/* The whole row, or a generated column, may depend on any. */
	if (attribute == NULL || attribute->attgenerated)
	{
		memset(ties->columns, true, target->ncolumns * sizeof(bool));
		return;
	}

	int index = obs_target_find(target, NameStr(attribute->attname));

	if (index >= 0)
		ties->columns[index] = true;
}

static void
tie_index(const ObsTarget *target, ObsTies *ties, Relation rel, Relation index)
{
	Bitmapset *used = NULL;

	if (!index->rd_index->indisunique && !index->rd_index->indisexclusion)
		return;
	for (int i = 0; i < index->rd_index->indnkeyatts; i++)
	{
		if (index->rd_index->indkey.values[i] != 0)
			tie_column(target, ties, rel, index->rd_index->indkey.values[i]);
	}
	pull_varattnos((Node *) RelationGetIndexExpressions(index), 1, &used);
	pull_varattnos((Node *) RelationGetIndexPredicate(index), 1, &used);
	for (int i = bms_next_member(used, -1); i >= 0; i = bms_next_member(used, i))
		tie_column(target, ties, rel, i + FirstLowInvalidHeapAttributeNumber);
}

/* True if the index refuses, at once, every row whose key equals another's. */
static bool
guards_key(const ObsTarget *target, Relation index)
{
	Form_pg_index form = index->rd_index;
	int covered = 0;

	for (int i = 0; i < form->indnkeyatts; i++)
		for (int k = 0; k < target->nkeys; k++)
		{
			const ObsTargetColumn *column = &target->columns[target->keys[k]];

			covered += column->attnum == form->indkey.values[i] &&
					   column->type->btree_opf == index->rd_opfamily[i] &&
					   column->collation == index->rd_indcollation[i];
		}
	return form->indisunique && form->indimmediate && form->indisvalid &&
		   covered == form->indnkeyatts && RelationGetIndexPredicate(index) == NIL;
}

static void
tie_table(const ObsTarget *target, ObsTies *ties, Relation rel)
{
	List *indexes = RelationGetIndexList(rel);
	ListCell *cell;

	foreach(cell, indexes)
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);

		tie_index(target, ties, rel, index);
		ties->takes_copy |= rel == target->rel && guards_key(target, index);
		index_close(index, AccessShareLock);
	}

	List *references = RelationGetFKeyList(rel);

	foreach(cell, references)
	{
		const ForeignKeyCacheInfo *reference = lfirst(cell);

		if (!list_member_oid(target->tables, reference->confrelid))
			continue;
		ties->refers_to_itself = true;
		for (int i = 0; i < reference->nkeys; i++)
			tie_column(target, ties, rel, reference->conkey[i]);
	}
	for (int i = 0; rel->trigdesc && i < rel->trigdesc->numtriggers; i++)
		ties->has_triggers |= !rel->trigdesc->triggers[i].tgisinternal;
}

ObsTies *
obs_ties_find(const ObsTarget *target)
{
	ObsTies *ties = palloc(sizeof(ObsTies));
	Relation root = target->rel;
	ListCell *cell;

	*ties = (ObsTies){palloc0(target->ncolumns * sizeof(bool))};
	foreach(cell, target->tables)
	{
		Relation rel = table_open(lfirst_oid(cell), NoLock);

		tie_table(target, ties, rel);
		table_close(rel, NoLock);
	}
	for (int k = 0; k < target->nkeys; k++)
		ties->takes_copy &= !target->columns[target->keys[k]].is_label;
	ties->takes_copy &=
		!ties->has_triggers && root->rd_rules == NULL &&
		(root->rd_rel->relkind == RELKIND_PARTITIONED_TABLE || list_length(target->tables) == 1) &&
		check_enable_rls(RelationGetRelid(root), InvalidOid, true) != RLS_ENABLED;
	return ties;
}
