/*
 * members.c
 *		The members whose changes a replay applies, and how often each has been cleared.
 *
 * Changes for several libraries can go to one target only if jolib is in its key, and changes for
 * several members only if jombr is. Otherwise the first change fixes the name, and a second name
 * stops the replay.
 *
 * Each member has an entry in a hash table. So has each library's file as a whole, which is what a
 * TRUNCATE or fast DELETE clears.
 */
#include "postgres.h"

#include "utils/hsearch.h"

#include "pg/replay/members.h"

/* Fills the member's name in the key of a whole file. It is no character in EBCDIC. */
#define WHOLE_FILE 0xFF

/* The rule for one of the two names */
typedef struct NameRule
{
	int offset;
	bool may_vary;
	ObsEntryId first; /* the first change with this name; its number is 0 before there is one */
	uint8 name[OBS_NAME_LENGTH];
} NameRule;

struct ObsMembers
{
	NameRule library;
	NameRule member;
	ObsMember *last; /* that a change to a row was for */
	HTAB *table;
};

static bool
key_has(const ObsTarget *target, ObsMemberPart part)
{
	for (int i = 0; i < target->nkeys; i++)
	{
		if (target->columns[target->keys[i]].member_part == part)
			return true;
	}
	return false;
}

ObsMembers *
obs_members_begin(const ObsTarget *target)
{
	ObsMembers *members = palloc(sizeof(ObsMembers));
	HASHCTL control = {
		.keysize = OBS_NAMES_LENGTH, .entrysize = sizeof(ObsMember), .hcxt = CurrentMemoryContext};

	StaticAssertStmt(offsetof(ObsMember, names) == 0, "a hash entry begins with its key");
	members->library = (NameRule){OBS_LIBRARY_OFFSET, key_has(target, OBS_MEMBER_JOLIB)};
	members->member = (NameRule){OBS_MEMBER_OFFSET, key_has(target, OBS_MEMBER_JOMBR)};
	members->last = NULL;
	members->table =
		hash_create("journal members", 8, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	return members;
}

/*
 * A change to a row is checked against the target, but a clear is not: one for the wrong member
 * would just empty it. So if a clear comes first, it must agree with the export's entries for rows,
 * even those that an earlier replay has applied.
 */
static void
check_name(NameRule *rule, const ObsChange *change)
{
	if (rule->first.number == 0)
	{
		const ObsJournalTable *table = change->table;
		bool by_rows = obs_action_is_clear(change->action) && table->first_row.ordinal != 0;

		rule->first = by_rows ? table->first_row : *change->id;
		memcpy(rule->name, (by_rows ? table->first_row_names : change->names) + rule->offset,
			   OBS_NAME_LENGTH);
	}
	if (!rule->may_vary && memcmp(rule->name, change->names + rule->offset, OBS_NAME_LENGTH) != 0)
		obs_replay_stop(change->id, OBS_STOP_SECOND_MEMBER,
						psprintf("The first is that of %s.", obs_entry_name(&rule->first)));
}

static ObsMember *
find_file(ObsMembers *members, const uint8 *names)
{
	ObsMember wanted = {0};
	bool found;

	memcpy(wanted.names, names, OBS_MEMBER_OFFSET);
	memset(wanted.names + OBS_MEMBER_OFFSET, WHOLE_FILE, OBS_NAME_LENGTH);

	ObsMember *file = hash_search(members->table, wanted.names, HASH_ENTER, &found);

	if (!found)
		*file = wanted;
	return file;
}

ObsMember *
obs_members_find(ObsMembers *members, const ObsChange *change)
{
	bool found;

	if (members->last && obs_action_is_row(change->action) &&
		memcmp(members->last->names, change->names, OBS_NAMES_LENGTH) == 0)
		return members->last;
	check_name(&members->library, change);
	if (change->action == OBS_ACTION_CLEAR_FILE)
		return find_file(members, change->names);
	check_name(&members->member, change);

	ObsMember *member = hash_search(members->table, change->names, HASH_ENTER, &found);

	if (!found)
	{
		member->clears = 0;
		member->file = find_file(members, change->names);
	}
	return members->last = member;
}
