/*
 * census.c
 *		One reading of a file that says, for each table over it, what becomes of every record.
 *
 * Each batch of records goes to one table after another, parents first, so that a child knows
 * whether its parent was rejected.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/batch/batch.h"
#include "pg/datum/decode.h"
#include "pg/input/progress.h"
#include "pg/layout/privileges.h"
#include "pg/migrate/census.h"
#include "pg/migrate/step.h"
#include "pg/record/problem.h"

typedef struct Member
{
	ObsLoad *load;
	ObsBatchReader *reader;
	ObsLineage *lineage;
	void *parents_before; /* the lineage's state before this batch */
	List *parents;		  /* the Members whose rejected records take their children with them */
	bool is_judged;		  /* and not only asked which records it claims */
	bool may_see_records;

	bool rejected[OBS_BATCH_RECORDS]; /* in this batch */
	int64 last_rejected;			  /* the number of the last one in earlier batches */
	ObsStretch *stretch;			  /* the last */
	int64 stretch_end;				  /* the offset at which its span ends */
} Member;

typedef struct Census
{
	ObsCensus result;
	const ObsMigration *migration;
	List *members;
	const Member *spokesman; /* in whose name unclaimed records are stored */
	int64 unclaimed;
	int64 most_stored;
	SPIPlanPtr insert;
	MemoryContext scratch;

	/* This batch */
	ObsRecordBatch batch;
	ObsFramePosition place;
	bool claimed[OBS_BATCH_RECORDS];
	bool refused[OBS_BATCH_RECORDS];
} Census;

/* "member" is NULL for an unclaimed record. */
static void
store_reject(Census *census, const Member *member, int index, const char *column,
			 const char *problem)
{
	const ObsFrames *frames = &census->batch.frames;
	const Member *viewer = member ? member : census->spokesman;
	const char *texts[] = {member ? member->load->table->name : NULL, viewer->load->name, column,
						   problem};
	Datum values[6] = {[4] = Int64GetDatum(frames->first_number + index),
					   [5] = obs_bytea_datum(frames->data[index], frames->length[index])};
	char nulls[6] = {[4] = ' ', [5] = viewer->may_see_records ? ' ' : 'n'};
	MemoryContext caller = CurrentMemoryContext;

	for (size_t i = 0; i < lengthof(texts); i++)
	{
		values[i] = texts[i] ? CStringGetTextDatum(texts[i]) : (Datum) 0;
		nulls[i] = texts[i] ? ' ' : 'n';
	}
	if (SPI_execute_plan(census->insert, values, nulls, false, 0) != SPI_OK_INSERT)
		elog(ERROR, "could not insert into obs_rejects");
	MemoryContextSwitchTo(caller);
	MemoryContextReset(census->scratch);
}

static bool
stores_rejects(const Census *census, const Member *member)
{
	return census->result.refused <= census->most_stored &&
		   (member == NULL || obs_load_is_due(member->load));
}

/* Marks the records that have a bad field, and counts the rows of each. */
static void
judge_rows(Census *census, Member *member, const ObsColumnBatch *batch, int *rows)
{
	const ObsLayout *layout = member->load->table->layout;

	for (int row = 0; row < batch->count; row++)
		rows[obs_batch_row_index(batch, row)]++;
	for (int row = 0; batch->any_unsure && row < batch->count; row++)
	{
		int index = obs_batch_row_index(batch, row);
		ObsProblem problem;

		for (int cursor = 0; obs_batch_is_unsure(batch, row) &&
							 obs_batch_next_problem(member->reader, row, &cursor, &problem);)
		{
			member->rejected[index] = true;
			if (!stores_rejects(census, member))
				break;
			store_reject(census, member, index, problem.field ? problem.field->name : NULL,
						 obs_problem_text(layout, obs_batch_row_record(batch, row), &problem));
		}
		MemoryContextReset(census->scratch);
	}
}

/* A parent in an earlier batch is the last record of its type there. */
static bool
has_rejected(const Census *census, const Member *member, int64 number)
{
	int64 index = number - census->batch.frames.first_number;

	return index >= 0 ? member->rejected[index] : number == member->last_rejected;
}

static void
reject_with_parent(Census *census, Member *member, int index)
{
	const ObsLayout *layout = member->load->table->layout;
	int nrules = list_length(layout->parent_rules);
	ListCell *cell;

	/* The parent of the rows of an array is their own record, which comes last here. */
	for (int rule = 0; rule < nrules + (layout->rows_of != NULL); rule++)
	{
		const ObsRecord *record =
			rule < nrules ? census->batch.parents[index * nrules + rule] : NULL;
		int64 number = record ? record->number : census->batch.frames.first_number + index;

		foreach(cell, member->parents)
		{
			const Member *parent = lfirst(cell);

			if (member->rejected[index] || !has_rejected(census, parent, number))
				continue;
			member->rejected[index] = true;
			if (stores_rejects(census, member))
				store_reject(census, member, index, NULL,
							 psprintf("its parent, record %lld of \"%s\", was rejected",
									  (long long) number, parent->load->table->name));
		}
	}
}

static pg_noinline void
begin_stretch(Census *census, Member *member, int index)
{
	ObsLoad *load = member->load;
	const ObsFrames *frames = &census->batch.frames;
	Size state_size = obs_lineage_state_size(load->table->layout);
	MemoryContext caller = MemoryContextSwitchTo(census->migration->context);
	ObsStretch *stretch = member->stretch = palloc(sizeof(ObsStretch));

	*stretch = (ObsStretch){.number = frames->offset[index] / load->stretch_bytes,
							.first_record = frames->first_number + index,
							.place = census->place};
	if (member->lineage)
		stretch->parents = memcpy(palloc(state_size), member->parents_before, state_size);
	member->stretch_end = (stretch->number + 1) * load->stretch_bytes;
	load->stretches = lappend(load->stretches, stretch);
	MemoryContextSwitchTo(caller);
}

static void
account_for_claims(Census *census, Member *member, const ObsSelection *selection, const int *rows)
{
	const ObsFrames *frames = &census->batch.frames;
	const uint8 *claims = obs_selection_claimed(selection);
	ObsLoad *load = member->load;

	for (int i = 0; i < selection->records_selected; i++)
	{
		int index = claims[i];

		census->claimed[index] = true;
		if (member->parents != NIL)
			reject_with_parent(census, member, index);
		if (member->rejected[index])
		{
			load->rejected++;
			census->refused[index] |= load->table->wanted;
			continue;
		}
		if (frames->offset[index] >= member->stretch_end)
			begin_stretch(census, member, index);
		member->stretch->last_record = frames->first_number + index;
		member->stretch->records++;
		load->accepted++;
		load->rows += rows[index];
	}
}

static void
give_batch(Census *census, Member *member)
{
	int rows[OBS_BATCH_RECORDS] = {0};
	const ObsColumnBatch *batch;

	census->batch.parents = NULL;
	if (member->lineage)
	{
		obs_lineage_save(member->lineage, member->parents_before);
		census->batch.parents = obs_lineage_follow(member->lineage, &census->batch.frames);
	}

	const ObsSelection *selection = obs_batch_reader_give(member->reader, &census->batch);

	while (member->is_judged && (batch = obs_batch_next(member->reader)) != NULL)
		judge_rows(census, member, batch, rows);
	account_for_claims(census, member, selection, rows);
}

static void
end_batch(Census *census)
{
	const ObsFrames *frames = &census->batch.frames;
	ListCell *cell;

	for (int i = 0; i < frames->count; i++)
	{
		if (!census->claimed[i] && stores_rejects(census, NULL))
			store_reject(census, NULL, i, NULL, "no table claims the record");
		census->unclaimed += !census->claimed[i];
		census->result.refused += !census->claimed[i] || census->refused[i];
	}
	census->result.records += frames->count;
	memset(census->claimed, false, sizeof(census->claimed));
	memset(census->refused, false, sizeof(census->refused));

	foreach(cell, census->members)
	{
		Member *member = lfirst(cell);

		for (int i = 0; member->load->rejected > 0 && i < frames->count; i++)
			if (member->rejected[i])
				member->last_rejected = frames->first_number + i;
		memset(member->rejected, false, sizeof(member->rejected));
	}
}

/* Without the option parent, any earlier table of whole records may hold a child's parent. */
static void
find_parents(Member *member, List *earlier)
{
	const ObsMigrationTable *table = member->load->table;
	ListCell *cell;

	foreach(cell, earlier)
	{
		const ObsMigrationTable *other = ((Member *) lfirst(cell))->load->table;

		if (table->parent ? other == table->parent
						  : table->layout->parent_rules != NIL && !other->layout->rows_of)
			member->parents = lappend(member->parents, lfirst(cell));
	}
}

static void
add_member(Census *census, ObsLoad *load)
{
	const ObsLayout *layout = load->table->layout;
	Member *member = palloc0(sizeof(Member));

	member->load = load;
	member->reader = obs_batch_reader_create(layout, NULL, OBS_BATCH_RECORDS);
	member->is_judged = load->table->wanted;
	member->may_see_records = obs_may_see_whole_records(layout->relid);
	if (layout->parent_rules != NIL)
	{
		member->lineage = obs_lineage_create(layout, load->file->program ? NULL : load->file->name);
		member->parents_before = palloc(obs_lineage_state_size(layout));
	}
	find_parents(member, census->members);
	census->members = lappend(census->members, member);
	if (census->spokesman == NULL || (!census->spokesman->load->table->wanted && member->is_judged))
		census->spokesman = member;

	load->accepted = load->rejected = load->rows = 0;
	load->stretches = NIL;
	if (!load->begun || load->stretch_bytes <= 0)
		load->stretch_bytes = (int64) obs_stretch_size * 1024;
	if (load->proven)
		census->most_stored = PG_INT64_MAX;
	if (load->table->wanted)
		obs_warnings_give(layout->warnings);
	else
		obs_warnings_silence(layout->warnings);
}

/* Returns the layout by which the file is framed for all the members. */
static const ObsLayout *
add_members(Census *census, List *loads)
{
	ObsLayout *framing = palloc(sizeof(ObsLayout));
	ListCell *cell;

	foreach(cell, loads)
		add_member(census, lfirst(cell));
	*framing = *census->spokesman->load->table->layout;
	framing->parent_rules = NIL;
	framing->framing.batch_limit = OBS_BATCH_RECORDS;

	for (int i = list_length(census->members) - 1; i >= 0; i--)
	{
		const Member *member = list_nth(census->members, i);
		const ObsFraming *own = &member->load->table->layout->framing;

		framing->framing.record_length = Max(framing->framing.record_length, own->record_length);
		if (own->batch_limit > 0)
			framing->framing.batch_limit = Min(framing->framing.batch_limit, own->batch_limit);
		foreach(cell, member->parents)
			((Member *) lfirst(cell))->is_judged |= member->is_judged;
	}
	return framing;
}

static void
read_records(Census *census, ObsInput *input)
{
	const ObsLoad *load = census->spokesman->load;
	ObsProgress progress = {.relid = load->table->relid, .files = list_make1(load->file)};
	ListCell *cell;

	for (census->place = input->framer.position; obs_input_next(input, &census->batch);
		 census->place = input->framer.position)
	{
		if (input->file)
			obs_progress_update(&progress, 0, input->file->position);

		MemoryContext caller = MemoryContextSwitchTo(census->scratch);

		foreach(cell, census->members)
			give_batch(census, lfirst(cell));
		end_batch(census);
		MemoryContextSwitchTo(caller);
	}
	obs_progress_end(&progress);
}

ObsCensus
obs_take_census(const ObsMigration *migration, List *loads)
{
	Census *census = palloc0(sizeof(Census));
	ObsDigest digest;
	ListCell *cell;

	census->migration = migration;
	census->most_stored = Min(migration->reject_limit, PG_INT64_MAX - OBS_REJECTS_PAST_LIMIT) +
						  OBS_REJECTS_PAST_LIMIT;
	census->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw census", ALLOCSET_DEFAULT_SIZES);
	census->insert = SPI_prepare(
		psprintf("INSERT INTO %s.obs_rejects (table_name, file_name, column_name, problem,"
				 " record_number, record_bytes) VALUES ($1, $2, $3, $4, $5, $6)",
				 migration->schema),
		6, (Oid[]){TEXTOID, TEXTOID, TEXTOID, TEXTOID, INT8OID, BYTEAOID});

	const ObsLayout *framing = add_members(census, loads);
	ObsInput *input = obs_input_open_digested(framing, census->spokesman->load->file, &digest);

	read_records(census, input);
	census->result.sha256 = obs_digest_finish(&digest);
	census->result.file_bytes = input->file ? input->file->version.size : digest.length;
	if (input->file)
		obs_file_check_unchanged(input->file);

	foreach(cell, loads)
	{
		ObsLoad *load = lfirst(cell);

		load->unclaimed = census->unclaimed;
		load->elsewhere =
			census->result.records - load->accepted - load->rejected - load->unclaimed;
		Assert(load->elsewhere >= 0);
		if (input->file)
			load->file->version = input->file->version;
	}
	obs_input_close(input);
	return census->result;
}
