/*
 * migration.h
 *		What one call of obs_migrate knows about its tables and their files.
 *
 * A "load" is one table and one file, and has a row in obs_loads. It goes through these phases,
 * each of which commits (step.h):
 *
 *	 sources.c	finds the tables and files; ledger.c adds what earlier calls have done
 *	 reload.c	forgets the files that are to be loaded again
 *	 admit.c	refuses what the ledger or the target rules out
 *	 check.c	reads each file once, fills obs_rejects, and cuts the good records into stretches
 *	 load.c		inserts each stretch, together with its row in obs_stretches
 *	 keys.c		gives new targets their keys
 *	 prove.c	compares the targets with the files
 *
 * Workers (crew.h) help with loading and proving. The only lock that outlasts a transaction is the
 * caller's on the target schema. That no stretch is loaded twice rests on the primary key of
 * obs_stretches alone.
 */
#ifndef OBS_MIGRATE_MIGRATION_H
#define OBS_MIGRATE_MIGRATION_H

#include "pg/layout/layout.h"
#include "pg/storage/file.h"

typedef struct ObsMigration
{
	MemoryContext context; /* for all that outlasts a step */
	Oid source;
	Oid target;
	const char *schema; /* the target's name, quoted */
	const char *library;
	int workers;
	int64 reject_limit;

	List *tables;	/* ObsMigrationTables, parents first */
	List *programs; /* ObsFileNames */
	List *failures; /* sentences */
} ObsMigration;

typedef struct ObsMigrationTable
{
	Oid relid;
	const char *name;
	const char *target_name; /* qualified and quoted */
	bool wanted;			 /* it is not left out of "tables" */

	ObsOptions options;
	const ObsLayout *layout; /* NULL if the definition has a fault, which "problem" then has */
	const char *problem;
	const char *definition; /* a hash of all that decides its values */
	bool is_pattern;
	struct ObsMigrationTable *parent;
	int depth; /* it is loaded after the tables with less */

	Oid target;				 /* invalid while there is none */
	const char *file_column; /* the target's column for the file's name, or NULL */
	List *loads;			 /* ObsLoads, in the order of their names */
} ObsMigrationTable;

/* The good records of a load that begin within one span of its file's bytes */
typedef struct ObsStretch
{
	int64 number; /* of the span, from 0 */
	int64 first_record;
	int64 last_record;
	int64 records;
	ObsFramePosition place; /* at or before the first record */
	void *parents;			/* the lineage's state there, or NULL */
} ObsStretch;

typedef struct ObsLoad
{
	ObsMigrationTable *table;
	const char *name;
	ObsFileName *file;	  /* NULL if it is gone */
	const char *identity; /* the same for all names of one file */
	const char *stamp;	  /* changes whenever the file does; NULL if that cannot be relied on */

	/* What the ledger said */
	bool has_entry;
	bool verified;
	bool proven;   /* it has been verified, and its rows are not known to have been touched since */
	bool begun;	   /* it is proven, or some stretch has been loaded */
	bool has_rows; /* in the target */
	bool was_opened; /* its size is known */
	const char *sha256;
	const char *definition;
	const char *old_stamp;
	int64 stretch_bytes;

	/* What this call has found. When the check is done, the four counts add up to the records. */
	bool failed;
	bool checked;
	int64 accepted;
	int64 rejected;
	int64 elsewhere;
	int64 unclaimed;
	int64 rows; /* that the accepted records make */
	List *stretches;
} ObsLoad;

/* True if this call has still to bring the load to its end. */
static inline bool
obs_load_is_due(const ObsLoad *load)
{
	return load->table->wanted && load->file && !load->proven && !load->failed;
}

/* The setting obs_fdw.stretch_size, in kB */
extern int obs_stretch_size;

#endif
