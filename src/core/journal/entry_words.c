/*
 * entry_words.c
 *		Journal codes and entry types in words.
 *
 * The table is searched from the top. The known types come first, and then a row for each code that
 * takes its other types. What an entry does to a replay is in pg/replay/action.c.
 */
#include "core/journal/entry.h"

typedef struct Description
{
	char code;
	char type[3]; /* empty for any other type of the code */
	const char *words;
} Description;

static const Description descriptions[] = {
	{'R', "PT", "row added"},
	{'R', "PX", "row added at a chosen record number"},
	{'R', "UB", "row before an update"},
	{'R', "UP", "row after an update"},
	{'R', "DL", "row deleted"},
	{'R', "BR", "row before an update was rolled back"},
	{'R', "UR", "row restored by a rollback"},
	{'R', "DR", "row removed by a rollback"},
	{'R', "IL", "record limit raised"},
	{'C', "BC", "commitment control begun"},
	{'C', "EC", "commitment control ended"},
	{'C', "SC", "transaction started"},
	{'C', "CM", "transaction committed"},
	{'C', "RB", "transaction rolled back"},
	{'C', "SB", "savepoint set"},
	{'C', "SQ", "savepoint released"},
	{'C', "SU", "rolled back to a savepoint"},
	{'F', "CR", "member cleared"},
	{'F', "RG", "member reorganized"},
	{'F', "RM", "member reorganized"},
	{'F', "IZ", "member initialized"},
	{'F', "MR", "member restored"},
	{'F', "AY", "journaled changes applied to the member"},
	{'F', "RC", "journaled changes removed from the member"},
	{'F', "DM", "member deleted"},
	{'F', "MD", "member deleted"},
	{'F', "MN", "member renamed"},
	{'F', "MM", "member moved"},
	{'F', "EJ", "journaling of the member ended"},
	{'F', "JM", "journaling of the member started"},
	{'F', "OP", "member opened"},
	{'F', "CL", "member closed"},
	{'F', "MS", "member saved"},
	{'F', "CB", "member changed"},
	{'F', "CE", "end of data changed"},
	{'F', "IT", "identity value set"},
	{'F', "MC", "member created"},
	{'F', "CH", "file of the member changed"},
	{'F', "SS", "save-while-active of the member started"},
	{'F', "DE", "count of deleted records"},
	{'F', "JP", "journaling of an access path started"},
	{'F', "EP", "journaling of an access path ended"},
	{'F', "FD", "member forced to disk"},
	{'F', "JC", "journaling attribute of the member changed"},
	{'F', "IU", "member in use at an abnormal end"},
	{'D', "CG", "file changed"},
	{'D', "DZ", "file restored"},
	{'D', "DT", "file deleted"},
	{'D', "DF", "file deleted"},
	{'D', "FN", "file renamed"},
	{'D', "FM", "file moved"},
	{'D', "EF", "journaling of the file ended"},
	{'D', "JF", "journaling of the file started"},
	{'D', "CT", "file created"},
	{'D', "DH", "file saved"},
	{'D', "AC", "constraint added"},
	{'D', "DC", "constraint removed"},
	{'D', "TC", "trigger added"},
	{'D', "TD", "trigger removed"},
	{'D', "GT", "authority granted"},
	{'D', "RV", "authority revoked"},
	{'D', "DW", "save-while-active of the file started"},
	{'D', "LF", "logical file tied to the file"},
	{'D', "JC", "journaling attribute of the file changed"},
	{'D', "ZB", "attribute of the file changed"},
	{'D', "OW", "owner of the file changed"},
	{'D', "TG", "trigger changed"},
	{'D', "ID", "file in use at an abnormal end"},
	{'E', "EA", "data area after an update"},
	{'E', "EB", "data area before an update"},

	{'T', "AD", "audit: auditing changed"},
	{'T', "AF", "audit: authority failure"},
	{'T', "CA", "audit: authority changed"},
	{'T', "CD", "audit: command run"},
	{'T', "CO", "audit: object created"},
	{'T', "CP", "audit: user profile changed"},
	{'T', "DO", "audit: object deleted"},
	{'T', "DS", "audit: service tools password reset"},
	{'T', "GR", "audit: generic record"},
	{'T', "JS", "audit: action on a job"},
	{'T', "OM", "audit: object moved or renamed"},
	{'T', "OR", "audit: object restored"},
	{'T', "OW", "audit: owner changed"},
	{'T', "PA", "audit: program changed to adopt authority"},
	{'T', "PS", "audit: profile swapped"},
	{'T', "PW", "audit: invalid password or user"},
	{'T', "SF", "audit: action on a spooled file"},
	{'T', "ST", "audit: service tool used"},
	{'T', "SV", "audit: system value changed"},
	{'T', "ZC", "audit: object changed"},
	{'T', "ZR", "audit: object read"},

	{'J', "PR", "previous receiver"},
	{'J', "NR", "next receiver"},
	{'J', "IN", "IPL after a normal end"},
	{'J', "IA", "IPL after an abnormal end"},

	{'A', "", "accounting entry"},
	{'B', "", "stream file entry"},
	{'C', "", "commitment control entry"},
	{'D', "", "database file entry"},
	{'E', "", "data area entry"},
	{'F', "", "file member entry"},
	{'I', "", "internal entry"},
	{'J', "", "journal or receiver entry"},
	{'L', "", "licence entry"},
	{'M', "", "network entry"},
	{'P', "", "performance entry"},
	{'Q', "", "data queue entry"},
	{'R', "", "record entry"},
	{'S', "", "mail entry"},
	{'T', "", "audit entry"},
	{'U', "", "user entry"},
	{'Y', "", "library entry"},
};

const char *
obs_journal_entry_description(const ObsJournalEntry *entry)
{
	for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; i++)
	{
		const Description *known = &descriptions[i];

		if (known->code == entry->code &&
			(known->type[0] == '\0' ||
			 (known->type[0] == entry->type[0] && known->type[1] == entry->type[1])))
			return known->words;
	}
	return "entry with an unknown code";
}
