/*
 * router.h
 *		Finds the journal tables of an entry's object, and notes the objects that have none.
 */
#ifndef OBS_REPLAY_ROUTER_H
#define OBS_REPLAY_ROUTER_H

#include "pg/replay/journal_table.h"

typedef struct ObsRouter ObsRouter;

/* It lives in the current memory context. */
extern ObsRouter *obs_router_create(const ObsExport *export, List *tables);

/* The tables that the entry may be for, whatever its library, member and time. */
extern List *obs_router_find(ObsRouter *router, const ObsRecord *record, const ObsEntryId *id);

/* The names of the files that have entries for rows, and no table. */
extern List *obs_router_strangers(const ObsRouter *router);

/* The name of the object that is most like the table's, among all that were met; or NULL. */
extern const char *obs_router_nearest(const ObsRouter *router, const ObsJournalTable *table);

#endif
