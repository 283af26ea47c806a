/*
 * lineage.c
 *		Follows a file's records in order, to know each one's parent under every from_record rule.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/input/lineage.h"
#include "pg/record/locate.h"
#include "pg/record/placement.h"

/* A parent between two batches, as far as its rule needs it */
typedef struct Copy
{
	int64 number; /* 0 if there is none */
	int64 offset;
	int length;
	uint8 margin[OBS_RECORD_MARGIN]; /* the batch decoders may read before the data, and after it */
	uint8 data[FLEXIBLE_ARRAY_MEMBER];
} Copy;

/*
 * The rows of a batch may still refer to the old copy when the new one is made, so there are two.
 */
typedef struct Family
{
	const ObsParentRule *rule;
	Copy *current;
	Copy *spare;
} Family;

struct ObsLineage
{
	const ObsLayout *layout;
	const char *file_name;
	MemoryContext batch_context;
	int nfamilies;
	Family *families;
	const ObsRecord **parents;
};

static Size
copy_size(const ObsParentRule *rule)
{
	return MAXALIGN(offsetof(Copy, data) + rule->end + OBS_RECORD_MARGIN);
}

ObsLineage *
obs_lineage_create(const ObsLayout *layout, const char *file_name)
{
	ObsLineage *lineage = palloc(sizeof(ObsLineage));
	int count = list_length(layout->parent_rules);

	*lineage = (ObsLineage){
		layout,
		file_name,
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw parents", ALLOCSET_DEFAULT_SIZES),
		count,
		palloc(count * sizeof(Family)),
		palloc(count * OBS_BATCH_RECORDS * sizeof(ObsRecord *))};
	for (int i = 0; i < count; i++)
	{
		const ObsParentRule *rule = list_nth(layout->parent_rules, i);

		lineage->families[i] = (Family){rule, palloc0(copy_size(rule)), palloc0(copy_size(rule))};
	}
	return lineage;
}

static const ObsRecord *
make_parent(const ObsLineage *lineage, const Family *family, const uint8 *data, int length,
			int64 number, int64 offset)
{
	ObsRecord *parent = palloc(sizeof(ObsRecord));

	*parent = (ObsRecord){data,
						  Min(length, family->rule->end),
						  number,
						  offset,
						  lineage->file_name,
						  .is_parent = true};
	obs_record_place_by(lineage->layout, family->rule->root, parent);
	return parent;
}

/* A field that is cut short or damaged equals no value. */
static inline bool
meets(const ObsLayout *layout, const ObsRecord *record, const ObsCondition *condition)
{
	ObsFieldBytes found;

	return (obs_record_find(layout, record, condition->field, &found) == OBS_OK &&
			obs_condition_equals(condition, &found)) != condition->negated;
}

static void
keep_parent(Family *family, const ObsRecord *parent)
{
	Copy *copy = family->spare;

	if (parent != NULL && parent->number == family->current->number)
		return;
	family->spare = family->current;
	family->current = copy;
	copy->number = parent ? parent->number : 0;
	copy->offset = parent ? parent->offset : 0;
	copy->length = parent ? parent->length : 0;
	if (parent != NULL)
		memcpy(copy->data, parent->data, parent->length);
}

static void
follow_family(ObsLineage *lineage, Family *family, const ObsFrames *frames)
{
	const ObsParentRule *rule = family->rule;
	const Copy *copy = family->current;
	const ObsRecord *parent = copy->number ? make_parent(lineage, family, copy->data, copy->length,
														 copy->number, copy->offset)
										   : NULL;
	ObsRecord record = {0};

	for (int i = 0; i < frames->count; i++)
	{
		record.data = frames->data[i];
		record.length = frames->length[i];
		lineage->parents[i * lineage->nfamilies + rule->index] = parent;

		if (meets(lineage->layout, &record, rule->is_parent))
			parent = make_parent(lineage, family, record.data, record.length,
								 frames->first_number + i, frames->offset[i]);
		else if (parent && rule->may_lie_between &&
				 !meets(lineage->layout, &record, rule->may_lie_between))
			parent = NULL;
	}
	keep_parent(family, parent);
}

const ObsRecord *const *
obs_lineage_follow(ObsLineage *lineage, const ObsFrames *frames)
{
	MemoryContext caller = MemoryContextSwitchTo(lineage->batch_context);

	MemoryContextReset(lineage->batch_context);
	for (int i = 0; i < lineage->nfamilies; i++)
		follow_family(lineage, &lineage->families[i], frames);
	MemoryContextSwitchTo(caller);
	return lineage->parents;
}

Size
obs_lineage_state_size(const ObsLayout *layout)
{
	Size size = 0;
	ListCell *cell;

	foreach(cell, layout->parent_rules)
		size += copy_size(lfirst(cell));
	return size;
}

static void
copy_used_part(Copy *to, const Copy *from)
{
	memcpy(to, from, offsetof(Copy, data) + from->length);
}

void
obs_lineage_save(const ObsLineage *lineage, void *state)
{
	for (const Family *family = lineage->families; family < lineage->families + lineage->nfamilies;
		 family++)
	{
		copy_used_part(state, family->current);
		state = (char *) state + copy_size(family->rule);
	}
}

void
obs_lineage_restore(ObsLineage *lineage, const void *state)
{
	static const Copy none = {0};

	for (Family *family = lineage->families; family < lineage->families + lineage->nfamilies;
		 family++)
	{
		copy_used_part(family->current, state ? state : &none);
		state = state ? (const char *) state + copy_size(family->rule) : NULL;
	}
}
