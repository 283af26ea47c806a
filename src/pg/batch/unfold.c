/*
 * unfold.c
 *		Under rows_of, steps through the elements of one record after another.
 *
 * The element is an odometer whose wheels have different sizes at each turn: when an outer one
 * moves on, the counts of the inner ones are looked up again, and any of them may be 0.
 */
#include "postgres.h"

#include "pg/batch/unfold.h"
#include "pg/record/locate.h"

/*
 * Dimension "d" has just been moved. Carries into the outer ones and starts the inner ones, until
 * the element is one that exists. False if there is none left.
 */
static bool
settle_on_element(ObsUnfolding *unfolding, const ObsField *array, ObsRecord *record, int d)
{
	int *element = unfolding->element;

	while (d >= 0)
	{
		if (element[d] >= unfolding->counts[d])
		{
			if (--d >= 0)
				element[d]++;
		}
		else if (d == array->ndims - 1)
			return true;
		else
		{
			memcpy(record->element, element, sizeof(record->element));
			d++;
			element[d] = 0;
			unfolding->counts[d] = obs_record_dimension(record, array, d);
		}
	}
	return false;
}

static bool
begin_record(ObsUnfolding *unfolding, const ObsLayout *layout, ObsRecord *record)
{
	const ObsField *array = layout->rows_of;
	bool present = true;

	if (array->only_if)
		(void) obs_record_has_field(layout, record, array, &present);
	memset(unfolding->element, 0, sizeof(unfolding->element));
	unfolding->counts[0] = present ? obs_record_dimension(record, array, 0) : 0;
	return settle_on_element(unfolding, array, record, 0);
}

int
obs_unfold_record(ObsUnfolding *unfolding, const ObsLayout *layout, ObsRecord *record,
				  int (*elements)[MAXDIM], int room)
{
	int last = layout->rows_of->ndims - 1;
	bool more = unfolding->begun || begin_record(unfolding, layout, record);
	int count = 0;

	while (more && count < room)
	{
		int first = unfolding->element[last];
		int run = Min(unfolding->counts[last] - first, room - count);

		for (int i = 0; i < run; i++, count++)
		{
			memcpy(elements[count], unfolding->element, sizeof(elements[count]));
			elements[count][last] = first + i;
		}
		unfolding->element[last] += run;
		more = settle_on_element(unfolding, layout->rows_of, record, last);
	}
	unfolding->begun = more;
	unfolding->current += !more;
	return count;
}
