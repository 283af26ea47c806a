/*
 * action.c
 *		What each type of entry does to a replay.
 */
#include "postgres.h"

#include "replay/action.h"

/* The first row that fits counts. A row with no types takes the rest of its code. */
static const struct
{
	char code;
	const char *types;
	ObsAction action;
	ObsStop stop;
} actions[] = {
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

	{'F', "CR", OBS_ACTION_CLEAR},
	{'F', "JM OP CL MS CB CE IT MC", OBS_ACTION_NONE},
	{'F', "RG RM", OBS_ACTION_STOP, OBS_STOP_REORGANIZED},
	{'F', "IZ MR AY RC", OBS_ACTION_STOP, OBS_STOP_REPLACED},
	{'F', "DM MD", OBS_ACTION_STOP, OBS_STOP_DELETED},
	{'F', "MN MM", OBS_ACTION_STOP, OBS_STOP_RENAMED},
	{'F', "EJ", OBS_ACTION_STOP, OBS_STOP_JOURNALING_ENDED},
	{'F', NULL, OBS_ACTION_STOP, OBS_STOP_UNKNOWN_TYPE},

	{'D', "JF CT DH AC DC TC TD GT RV", OBS_ACTION_NONE},
	{'D', "CG", OBS_ACTION_STOP, OBS_STOP_FILE_CHANGED},
	{'D', "DZ", OBS_ACTION_STOP, OBS_STOP_REPLACED},
	{'D', "DT DF", OBS_ACTION_STOP, OBS_STOP_DELETED},
	{'D', "FN FM", OBS_ACTION_STOP, OBS_STOP_RENAMED},
	{'D', "EF", OBS_ACTION_STOP, OBS_STOP_JOURNALING_ENDED},
	{'D', NULL, OBS_ACTION_STOP, OBS_STOP_UNKNOWN_TYPE},
};

ObsAction
obs_entry_action(const ObsJournalEntry *entry, ObsStop *stop)
{
	for (size_t i = 0; i < lengthof(actions); i++)
	{
		if (actions[i].code == entry->code &&
			(actions[i].types == NULL || strstr(actions[i].types, entry->type)))
		{
			*stop = actions[i].stop;
			return actions[i].action;
		}
	}
	*stop = OBS_STOP_NONE;
	return OBS_ACTION_NONE;
}
