/*
 * survey.c
 *		What one pass over a table's records has shown about a column.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/compat/compat.h"
#include "pg/datum/decode.h"
#include "pg/profile/survey.h"
#include "pg/record/problem.h"
#include "pg/value/inspect_datum.h"
#include "pg/value/numeric.h"

#define EACH_BYTE(byte) (UINT64CONST(0x0101010101010101) * (byte))

/* How many digits a date in this field could have: 0 for text, and -1 if it cannot hold one. */
static int
date_digits(const ObsField *field)
{
	if (field->origin != OBS_FROM_RECORD && field->origin != OBS_FROM_IMAGE)
		return -1;
	if (field->syntax->family == OBS_FAMILY_TEXT)
		return field->type.class == OBS_TYPE_TEXT ? 0 : -1;
	if (field->syntax->family != OBS_FAMILY_NUMBER || field->decimals != 0 ||
		(field->type.class != OBS_TYPE_INTEGER && field->type.class != OBS_TYPE_NUMERIC))
		return -1;
	return obs_syntax_digits(field->syntax, field->length, field->form.sign);
}

void
obs_survey_init(ObsSurvey *survey, const ObsLayout *layout, const ObsField *field)
{
	Oid less = lookup_type_cache(field->type.base, TYPECACHE_LT_OPR)->lt_opr;
	Oid type;
	int32 typmod;

	*survey = (ObsSurvey){field, CurrentMemoryContext, .int_ends = {PG_INT64_MAX, PG_INT64_MIN}};
	survey->total = obs_sum_start(field->type.class == OBS_TYPE_NUMERIC ? field->decimals : 0);
	if (date_digits(field) >= 0)
		obs_date_guess_init(&survey->dates, date_digits(field), field->options.first_year);
	if (!OidIsValid(less))
		return;
	survey->order = palloc0(sizeof(SortSupportData));
	survey->order->ssup_cxt = CurrentMemoryContext;
	get_atttypetypmodcoll(layout->relid, (AttrNumber) (field->column + 1), &type, &typmod,
						  &survey->order->ssup_collation);
	PrepareSortSupportFromOrderingOp(less, survey->order);
}

static pg_noinline void
set_end(ObsSurvey *survey, int end, Datum value)
{
	const ObsType *type = &survey->field->type;
	MemoryContext caller = MemoryContextSwitchTo(survey->context);

	if (survey->has_datums && !type->by_value)
		pfree(DatumGetPointer(survey->ends[end]));
	survey->ends[end] = datumCopy(value, type->by_value, type->length);
	MemoryContextSwitchTo(caller);
}

static inline void
widen_ends(ObsSurvey *survey, Datum value)
{
	SortSupport order = survey->order;

	if (order == NULL)
		return;
	if (!survey->has_datums || order->comparator(value, survey->ends[0], order) < 0)
		set_end(survey, 0, value);
	if (!survey->has_datums || order->comparator(value, survey->ends[1], order) > 0)
		set_end(survey, 1, value);
	survey->has_datums = true;
}

static inline ObsFilling
filling_of(const ObsField *field, const uint8 *bytes)
{
	uint8 last = bytes[field->length - 1];

	if (last == field->charset->blank[1] && bytes[0] == field->charset->blank[0])
		return obs_field_is_all_blanks(field, bytes) ? OBS_FILLED_WITH_BLANKS : OBS_FILLINGS;
	if ((last != 0x00 && last != 0xFF) || bytes[0] != last ||
		memcmp(bytes, bytes + 1, field->length - 1) != 0)
		return OBS_FILLINGS;
	return last == 0x00 ? OBS_FILLED_WITH_LOW_VALUES : OBS_FILLED_WITH_HIGH_VALUES;
}

/* Those of C1 are two bytes in UTF-8, and one in a Latin encoding. */
static bool
has_control(const uint8 *text, int length)
{
	uint64 unusual = 0;
	int i = 0;

	/* A byte's top bit gets set if it is below a blank, or past a tilde. */
	for (uint64 word; i + (int) sizeof(word) <= length; i += sizeof(word))
	{
		memcpy(&word, text + i, sizeof(word));
		unusual |= word | (word - EACH_BYTE(' ')) | (word + EACH_BYTE(1));
	}
	for (i = unusual & EACH_BYTE(0x80) ? 0 : i; i < length; i++)
		if (text[i] < ' ' || text[i] == 0x7F ||
			(text[i] >= 0x80 && text[i] < 0xA0 &&
			 (GetDatabaseEncoding() == PG_UTF8 ? text[i - 1] == 0xC2
											   : GetDatabaseEncoding() == PG_LATIN1)))
			return true;
	return false;
}

/* "is_filling" says that the value is no data, and so tells nothing about dates. */
static void
add_datum(ObsSurvey *survey, Datum value, bool is_filling)
{
	const ObsType *type = &survey->field->type;
	bool guesses = survey->dates.ncandidates > 0 && !is_filling;
	int64 number = -1;

	widen_ends(survey, value);
	if (type->class == OBS_TYPE_TEXT)
	{
		int length;
		const char *text = obs_value_text(type, value, &length);

		survey->with_controls += !is_filling && has_control((const uint8 *) text, length);
		if (guesses)
			obs_date_guess_add_text(&survey->dates, text, length);
		return;
	}
	if (type->class == OBS_TYPE_INTEGER)
		survey->total.ints += number = obs_value_integer(type, value);
	else if (type->class == OBS_TYPE_NUMERIC)
		obs_sum_add_numeric(&survey->total, value);
	if (guesses && type->class == OBS_TYPE_NUMERIC && !obs_numeric_to_int64(value, 0, &number))
		number = -1;
	if (guesses)
		obs_date_guess_add_number(&survey->dates, number);
}

static void
add_array(ObsSurvey *survey, Datum array)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(array), 0, NULL);
	Datum element;
	bool isnull;

	while (array_iterate(iterator, &element, &isnull))
		if (!isnull)
			add_datum(survey, element, false);
}

static void
add_ints(ObsSurvey *survey, const ObsColumn *column, int first, int count, const bool *is_filling)
{
	const int64 *ints = column->ints + first;
	const uint8 *cells = column->cells + first;
	int64 least = survey->int_ends[0];
	int64 greatest = survey->int_ends[1];
	int128 total = 0;

	for (int i = 0; i < count; i++)
		if (cells[i] == OBS_CELL_VALUE)
		{
			least = Min(least, ints[i]);
			greatest = Max(greatest, ints[i]);
			total += ints[i];
		}
	survey->int_ends[0] = least;
	survey->int_ends[1] = greatest;
	survey->has_ints = least <= greatest;
	survey->total.ints += total;
	survey->total.display_scale =
		Max(survey->total.display_scale, obs_field_display_scale(column->field));

	for (int i = 0; i < count && survey->dates.ncandidates > 0; i++)
		if (cells[i] == OBS_CELL_VALUE && !is_filling[i])
			obs_date_guess_add_number(&survey->dates, ints[i]);
}

/* In a binary field, X'00' and X'FF' are 0 and -1. Other numbers that are filled are bad. */
static void
find_fillings(ObsSurvey *survey, const ObsColumnBatch *batch, const uint8 *cells, int first,
			  int count, bool *is_filling)
{
	const ObsField *field = survey->field;

	memset(is_filling, false, count);
	if (!obs_field_is_stored(field) || field->origin == OBS_FROM_HEADER || field->array ||
		field->length_from ||
		(field->origin == OBS_FROM_IMAGE && !obs_field_has_fixed_place(field)))
		return;

	bool is_binary = obs_syntax_is_binary(field->syntax) && field->length > 1;

	if (!is_binary && field->syntax->extent != OBS_EXTENT_BLANK_PADDED)
		return;

	const uint8 *const *records =
		obs_selection_addresses(batch->selection, field, batch->first + first, count);

	for (int i = 0; i < count; i++)
	{
		ObsFilling filling = filling_of(field, records[i] + field->offset);

		if (filling == OBS_FILLINGS || cells[i] == OBS_CELL_NULL ||
			(is_binary && filling != OBS_FILLED_WITH_BLANKS))
			continue;
		survey->good_fillings[filling]++;
		is_filling[i] = true;
	}
}

void
obs_survey_add(ObsSurvey *survey, const ObsColumnBatch *batch, const ObsColumn *column, int first,
			   int count)
{
	const uint8 *cells = column->cells + first;
	bool is_filling[OBS_BATCH_RECORDS];
	int nulls = 0;

	for (int i = 0; i < count; i++)
		nulls += cells[i] == OBS_CELL_NULL;
	survey->nulls += nulls;
	survey->filled += count - nulls;
	find_fillings(survey, batch, cells, first, count, is_filling);
	if (column->ints)
		add_ints(survey, column, first, count, is_filling);
	if (column->ints && !(obs_cells_met(cells, count) & OBS_CELL_WIDE))
		return;

	for (int i = 0; i < count; i++)
		if (cells[i] != (column->ints ? OBS_CELL_WIDE : OBS_CELL_VALUE))
			continue;
		else if (survey->field->array)
			add_array(survey, column->datums[first + i]);
		else
			add_datum(survey, column->datums[first + i], is_filling[i]);
}

void
obs_survey_add_problem(ObsSurvey *survey, const ObsLayout *layout, const ObsRecord *record,
					   const ObsProblem *problem)
{
	const ObsField *field = survey->field;
	int64 number = record->number;
	bool is_stored = obs_field_is_stored(field);
	const ObsRecord *holder = obs_record_holder(record, problem->field);
	ObsFilling filling = OBS_FILLINGS;

	if (problem->field == field && is_stored && holder && problem->offset >= 0 &&
		problem->length == field->length && !field->not_null)
		filling = filling_of(field, holder->data + problem->offset);
	survey->bad++;
	survey->bad_fillings[filling]++;
	if (filling == OBS_FILLINGS && survey->first_problem == NULL)
		survey->first_problem = MemoryContextStrdup(
			survey->context, psprintf("in record %lld: %s", (long long) number,
									  obs_problem_text(layout, record, problem)));
}

void
obs_survey_finish(ObsSurvey *survey)
{
	const ObsField *field = survey->field;

	for (int end = 0; survey->has_ints && end < 2; end++)
		widen_ends(survey, field->type.class == OBS_TYPE_NUMERIC
							   ? obs_numeric_from_int128(survey->int_ends[end], field->decimals,
														 survey->total.display_scale)
							   : (Datum) survey->int_ends[end]);
}
