/*
 * action.c
 *		What each type of entry does to a replay.
 *
 * A table gives the action for an entry's code and type. Among the entries for a file (codes R, F
 * and D), a type that is not listed stops the replay, since it may have changed rows. Other codes
 * never do.
 *
 * Two cases need more than the type. TRUNCATE, a DELETE with no WHERE ("fast DELETE") and ALTER
 * TABLE all write F CH, F EJ, D EF, D JF, F JM and D CG. A subtype in the data of the D CG tells a
 * clear from an ALTER. The F EJ and D EF say that journaling ended, but here they have the
 * ignore-on-apply flag (JOIGNAPY), which those of a real gap lack.
 */
#include "postgres.h"

#include "pg/replay/action.h"

/* The EBCDIC digit in the data of a D CG that says what changed the file */
#define SUBTYPE_OFFSET 108
#define SUBTYPE_ALTER_TABLE 0xF0
#define SUBTYPE_CHGPF 0xF1
#define SUBTYPE_LABEL 0xF2 /* also a comment or a rename */
#define SUBTYPE_FAST_DELETE 0xF3
#define SUBTYPE_TRUNCATE 0xF8

typedef struct Rule
{
	char code;
	const char *types; /* NULL for every type of the code that no earlier rule lists */
	ObsAction action;
	ObsStop stop;
} Rule;

static const Rule rules[] = {
	{'R', "PT PX", OBS_ACTION_INSERT},
	{'R', "UB", OBS_ACTION_BEFORE_UPDATE},
	{'R', "UP", OBS_ACTION_UPDATE},
	{'R', "DL DR", OBS_ACTION_DELETE},
	{'R', "BR", OBS_ACTION_BEFORE_RESTORE},
	{'R', "UR", OBS_ACTION_RESTORE},
	{'R', "IL", OBS_ACTION_NONE},
	{'R', NULL, OBS_ACTION_STOP, OBS_STOP_UNKNOWN_TYPE},

	{'C', "SC", OBS_ACTION_START},
	{'C', "CM", OBS_ACTION_COMMIT},
	{'C', "RB", OBS_ACTION_ROLLBACK},
	{'C', "SU", OBS_ACTION_ROLLBACK_TO_SAVEPOINT},

	{'F', "CR", OBS_ACTION_CLEAR_MEMBER},
	{'F', "CE", OBS_ACTION_WARN},
	{'F', "JM OP CL MS SS CB CH IT MC DE JP EP FD JC IU", OBS_ACTION_NONE},
	{'F', "RG RM", OBS_ACTION_STOP, OBS_STOP_REORGANIZED},
	{'F', "IZ MR AY RC", OBS_ACTION_STOP, OBS_STOP_REPLACED},
	{'F', "DM", OBS_ACTION_STOP, OBS_STOP_DELETED},
	{'F', "MD", OBS_ACTION_STOP, OBS_STOP_MEMBER_IN_DOUBT},
	{'F', "MN MM", OBS_ACTION_STOP, OBS_STOP_RENAMED},
	{'F', "EJ", OBS_ACTION_STOP, OBS_STOP_JOURNALING_ENDED},
	{'F', NULL, OBS_ACTION_STOP, OBS_STOP_UNKNOWN_TYPE},

	{'D', "JF CT DH DW AC DC TC TD TG GT RV LF JC ZB OW ID", OBS_ACTION_NONE},
	{'D', "CG", OBS_ACTION_CLEAR_FILE},
	{'D', "DZ", OBS_ACTION_STOP, OBS_STOP_REPLACED},
	{'D', "DT DF", OBS_ACTION_STOP, OBS_STOP_DELETED},
	{'D', "FN FM", OBS_ACTION_STOP, OBS_STOP_RENAMED},
	{'D', "EF", OBS_ACTION_STOP, OBS_STOP_JOURNALING_ENDED},
	{'D', NULL, OBS_ACTION_STOP, OBS_STOP_UNKNOWN_TYPE},
};

static const Rule *
find_rule(const ObsJournalEntry *entry)
{
	static const Rule no_effect = {0};

	for (const Rule *rule = rules; rule < rules + lengthof(rules); rule++)
	{
		if (rule->code != entry->code)
			continue;
		for (const char *type = rule->types; type; type = type[2] ? type + 3 : NULL)
			if (type[0] == entry->type[0] && type[1] == entry->type[1])
				return rule;
		if (rule->types == NULL)
			return rule;
	}
	return &no_effect;
}

/* Why a D CG stops a replay, or OBS_STOP_NONE if it is a clear. */
static ObsStop
judge_file_change(const ObsExport *export, const ObsRecord *record)
{
	if (record->entry.data_kept <= SUBTYPE_OFFSET)
		return OBS_STOP_UNKNOWN_FILE_CHANGE;

	switch (record->data[export->layout->geometry.esd_offset + SUBTYPE_OFFSET])
	{
		case SUBTYPE_FAST_DELETE:
		case SUBTYPE_TRUNCATE:
			return OBS_STOP_NONE;
		case SUBTYPE_ALTER_TABLE:
		case SUBTYPE_CHGPF:
		case SUBTYPE_LABEL:
			return OBS_STOP_FILE_ALTERED;
		default:
			return OBS_STOP_UNKNOWN_FILE_CHANGE;
	}
}

/* Why an F EJ or D EF stops a replay, or OBS_STOP_NONE if it is no real gap in the journal. */
static ObsStop
judge_end_of_journaling(const ObsExport *export, const ObsRecord *record)
{
	if (export->ignore_offset == 0)
		return OBS_STOP_JOURNALING_IN_DOUBT;
	return obs_export_ignores(export, record) ? OBS_STOP_NONE : OBS_STOP_JOURNALING_ENDED;
}

ObsAction
obs_entry_action(const ObsExport *export, const ObsRecord *record, ObsStop *stop)
{
	const Rule *rule = find_rule(&record->entry);

	*stop = rule->stop;
	if (rule->action == OBS_ACTION_CLEAR_FILE)
		*stop = judge_file_change(export, record);
	else if (rule->stop == OBS_STOP_JOURNALING_ENDED)
	{
		*stop = judge_end_of_journaling(export, record);
		if (*stop == OBS_STOP_NONE)
			return OBS_ACTION_NONE;
	}
	return *stop == OBS_STOP_NONE ? rule->action : OBS_ACTION_STOP;
}
