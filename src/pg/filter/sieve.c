/*
 * sieve.c
 *		Discards records by predicates and join keys, without ever hiding a bad field.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/batch/policy.h"
#include "pg/filter/sieve.h"
#include "pg/record/values.h"

/* Fewer rows are taken at once if their values could need more than this. */
#define MOST_MEMORY (512 * 1024)

struct ObsSieve
{
	MemoryContext context;
	const ObsLayout *layout;
	const ObsDecider *decider;
	List *joins;
	Bitmapset *tested;

	int ntested;
	int ncolumns;
	ObsColumn *columns; /* the tested ones, and then those that are only judged */
	int rows;
	char *memory;
};

ObsSieve *
obs_sieve_create(const ObsLayout *layout, const Bitmapset *needed, Bitmapset *tested,
				 const ObsDecider *decider, List *joins)
{
	ObsSieve *sieve = palloc(sizeof(ObsSieve));
	Size row_size = 1;
	int widest = 0;

	*sieve = (ObsSieve){CurrentMemoryContext,
						layout,
						decider,
						joins,
						tested,
						bms_num_members(tested),
						.columns = palloc(layout->nfields * sizeof(ObsColumn))};
	for (int i = -1; (i = bms_next_member(tested, i)) >= 0;
		 row_size += sieve->columns[sieve->ncolumns++].size)
		obs_column_init(&sieve->columns[sieve->ncolumns], &layout->fields[i], OBS_AS_INTS,
						OBS_BATCH_RECORDS);
	for (int i = 0; i < layout->nfields; i++)
	{
		const ObsField *field = &layout->fields[i];

		if (bms_is_member(i, tested) || !obs_field_can_be_bad(field) ||
			!(bms_is_member(i, needed) || obs_policy_judges(&(ObsPolicy){layout}, field)))
			continue;
		obs_column_init(&sieve->columns[sieve->ncolumns], field, OBS_AS_VERDICTS,
						OBS_BATCH_RECORDS);
		widest = Max(widest, sieve->columns[sieve->ncolumns].size);
		sieve->ncolumns++;
	}
	row_size += widest;
	sieve->rows = (int) Max(Min(MOST_MEMORY / row_size, OBS_BATCH_RECORDS), 1);
	sieve->memory = palloc(sieve->rows * row_size);
	return sieve;
}

/*
 * Decodes the unsure cells of the rows that are not to be kept already, and keeps those that are
 * bad.
 */
static void
settle_column(ObsColumn *column, ObsSelection *selection, int first, int count, uint8 *keep)
{
	if (!(obs_cells_met(column->cells, count) & OBS_CELL_UNSURE))
		return;
	for (int i = 0; i < count; i++)
	{
		ObsProblem problem;
		Datum datum;
		bool isnull;

		if (column->cells[i] != OBS_CELL_UNSURE || keep[i])
			continue;
		CHECK_FOR_INTERRUPTS();
		keep[i] = !obs_record_field(selection->layout, obs_selection_record(selection, first + i),
									column->field, &datum, &isnull, &problem);
		if (!keep[i])
			obs_column_set(column, i, datum, isnull);
	}
}

static void
sift_rows(ObsSieve *sieve, List *joins, ObsSelection *selection, int first, int count, uint8 *keep)
{
	uint8 passes[OBS_BATCH_RECORDS];
	char *memory = sieve->memory;
	uint8 all_kept = true;
	ListCell *cell;

	memset(keep, false, count);
	for (int i = 0; selection->any_faulty && i < count; i++)
		keep[i] = obs_selection_is_faulty(selection, first + i);
	for (int c = 0; c < sieve->ntested; c++)
	{
		memory = obs_column_load(&sieve->columns[c], selection, first, count, memory);
		settle_column(&sieve->columns[c], selection, first, count, keep);
	}

	memset(passes, OBS_TRUE, count);
	if (sieve->decider)
		obs_decide(sieve->decider, sieve->columns, count, passes);
	for (int i = 0; i < count; i++)
		passes[i] = passes[i] == OBS_TRUE;
	foreach(cell, joins)
	{
		ObsJoinKeys *keys = lfirst(cell);
		int c = bms_member_index(sieve->tested, (int) (keys->field - sieve->layout->fields));

		obs_join_keys_test(keys, &sieve->columns[c], count, passes);
	}
	for (int i = 0; i < count; i++)
		all_kept &= keep[i] |= passes[i];

	for (int c = sieve->ntested; !all_kept && c < sieve->ncolumns; c++)
	{
		(void) obs_column_load(&sieve->columns[c], selection, first, count, memory);
		settle_column(&sieve->columns[c], selection, first, count, keep);
	}
}

void
obs_sieve_apply(ObsSieve *sieve, ObsSelection *selection)
{
	uint8 keep[OBS_BATCH_RECORDS];
	List *joins = NIL;
	ListCell *cell;

	foreach(cell, sieve->joins)
		if (obs_join_keys_are_ready(lfirst(cell), sieve->context))
			joins = lappend(joins, lfirst(cell));
	if (sieve->decider == NULL && joins == NIL)
		return;
	for (int first = 0; first < selection->count; first += sieve->rows)
		sift_rows(sieve, joins, selection, first, Min(sieve->rows, selection->count - first),
				  keep + first);
	obs_selection_keep(selection, keep);
}
