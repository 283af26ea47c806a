/*
 * decide.c
 *		Decides a predicate for the rows of a batch, with SQL's three truth values.
 *
 * A comparison first finds whether each value passes, and its NULLs are then put in. Numbers and
 * dates are compared as keys (filter.h). A numeric that has no key is compared by core's function.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"

#include "pg/compat/avx2.h"
#include "pg/filter/decide.h"
#include "pg/filter/operand.h"
#include "pg/filter/text_match.h"

#define NOT_CONSTANT 0xFF

struct ObsDecider
{
	const ObsPredicate *predicate;
	List *children;
	int columns[2];
	ExprState *operand;
	FmgrInfo function; /* for a pair */

	/* For this pass */
	uint8 constant; /* the truth for every row, or NOT_CONSTANT */
	uint8 failing;	/* the truth for a value that does not pass */
	int count;
	Datum *values; /* the operand, or the elements of its list */
	ObsFilter *keys;
	ObsTextMatch *text;
};

ObsDecider *
obs_decider_create(const ObsPredicate *predicate, const ObsLayout *layout, const Bitmapset *fields,
				   PlanState *node)
{
	ObsDecider *decider = palloc0(sizeof(ObsDecider));
	const ObsField *own[] = {predicate->clause.field, predicate->other};
	ListCell *cell;

	check_stack_depth();
	decider->predicate = predicate;
	decider->constant = NOT_CONSTANT;
	decider->operand = ExecInitExpr(predicate->clause.operand, node);
	for (size_t i = 0; i < lengthof(own) && own[i]; i++)
	{
		decider->columns[i] =
			bms_member_index(unconstify(Bitmapset *, fields), (int) (own[i] - layout->fields));
		Assert(decider->columns[i] >= 0);
	}
	if (predicate->kind == OBS_PREDICATE_PAIR)
		fmgr_info(predicate->function, &decider->function);
	foreach(cell, predicate->children)
		decider->children =
			lappend(decider->children, obs_decider_create(lfirst(cell), layout, fields, node));
	return decider;
}

static void
take_operand(ObsDecider *decider, Datum operand)
{
	const ObsClause *clause = &decider->predicate->clause;
	bool is_text = clause->field->type.class == OBS_TYPE_TEXT;
	bool has_null = false;

	/* The value is in memory that lasts for one row. */
	if (clause->kind == OBS_CLAUSE_IN || is_text || !get_typbyval(clause->operand_type))
		operand = PointerGetDatum(PG_DETOAST_DATUM_COPY(operand));
	if (clause->kind == OBS_CLAUSE_IN)
		decider->values = obs_operand_elements(operand, &decider->count, &has_null);
	else
	{
		decider->values = memcpy(palloc(sizeof(Datum)), &operand, sizeof(Datum));
		decider->count = 1;
	}

	/* Not even NULL is in an empty list. */
	decider->failing = has_null ? OBS_UNKNOWN_TRUTH : OBS_FALSE;
	if (decider->count == 0)
		decider->constant = decider->failing;
	else if (is_text)
		decider->text = obs_text_match_create(decider->predicate, decider->values, decider->count);
	else
		decider->keys = obs_clause_filter(clause, operand, false);
}

void
obs_decider_begin_pass(ObsDecider *decider, ExprContext *context)
{
	ListCell *cell;
	bool isnull;

	foreach(cell, decider->children)
		obs_decider_begin_pass(lfirst(cell), context);
	if (decider->operand == NULL)
		return;

	Datum operand = ExecEvalExprSwitchContext(decider->operand, context, &isnull);

	decider->constant = NOT_CONSTANT;
	if (isnull)
		decider->constant = OBS_UNKNOWN_TRUTH;
	else if (decider->predicate->kind == OBS_PREDICATE_OPERAND)
		decider->constant = DatumGetBool(operand) ? OBS_TRUE : OBS_FALSE;
	else
		take_operand(decider, operand);
}

static inline bool
has_value(uint8 cell)
{
	return (cell & (OBS_CELL_NULL | OBS_CELL_UNSURE)) == 0;
}

/* Bit 0 is set if the strategy holds for "less", bit 1 for "equal" and bit 2 for "greater". */
static inline int
orders_of(int strategy)
{
	static const int orders[] = {[BTLessStrategyNumber] = 1,	[BTLessEqualStrategyNumber] = 3,
								 [BTEqualStrategyNumber] = 2,	[BTGreaterEqualStrategyNumber] = 6,
								 [BTGreaterStrategyNumber] = 4, [OBS_NOT_EQUAL] = 5};

	return orders[strategy];
}

static bool
numerics_pass(int strategy, Datum a, Datum b)
{
	int order = DatumGetInt32(DirectFunctionCall2(numeric_cmp, a, b));

	return orders_of(strategy) >> (1 + (order > 0) - (order < 0)) & 1;
}

/* Datums of integers are signed, whatever their size. */
static Datum
as_numeric(Datum value, bool is_numeric)
{
	return is_numeric ? value : NumericGetDatum(int64_to_numeric((int64) value));
}

static Datum
numeric_at(const ObsColumn *column, int row)
{
	return as_numeric(obs_column_datum(column, row), column->field->type.class == OBS_TYPE_NUMERIC);
}

static pg_noinline bool
datum_passes(const ObsDecider *decider, const ObsColumn *column, int row)
{
	const ObsClause *clause = &decider->predicate->clause;
	int64 key;

	if (!decider->keys->is_loose &&
		obs_datum_key(column->field, obs_column_datum(column, row), &key))
		return obs_filter_passes_key(decider->keys, key);
	for (int i = 0; i < decider->count; i++)
		if (numerics_pass(clause->strategy, numeric_at(column, row),
						  as_numeric(decider->values[i], clause->operand_type == NUMERICOID)))
			return true;
	return false;
}

static pg_attribute_always_inline void
pass_range(const ObsFilter *keys, const int64 *restrict ints, int count, uint8 *restrict passes)
{
	const int64 low = keys->low;
	const int64 high = keys->high;
	const uint8 negated = keys->negated;

	for (int i = 0; i < count; i++)
		passes[i] = ((ints[i] >= low) & (ints[i] <= high)) ^ negated;
}

#ifdef OBS_AVX2
static OBS_AVX2 void
pass_range_avx2(const ObsFilter *keys, const int64 *ints, int count, uint8 *passes)
{
	pass_range(keys, ints, count, passes);
}
#else
#define pass_range_avx2 pass_range
#endif

static void
pass_keys(const ObsDecider *decider, const ObsColumn *column, int count, uint8 *passes)
{
	bool by_ints = column->ints && !decider->keys->is_loose;

	if (by_ints && decider->keys->nkeys > 0)
		for (int i = 0; i < count; i++)
			passes[i] = obs_filter_passes_key(decider->keys, column->ints[i]);
	else if (by_ints && obs_use_avx2())
		pass_range_avx2(decider->keys, column->ints, count, passes);
	else if (by_ints)
		pass_range(decider->keys, column->ints, count, passes);
	if (by_ints && !(obs_cells_met(column->cells, count) & OBS_CELL_WIDE))
		return;
	for (int i = 0; i < count; i++)
		if (by_ints ? column->cells[i] == OBS_CELL_WIDE : has_value(column->cells[i]))
			passes[i] = datum_passes(decider, column, i);
}

static bool
is_exact_number(const ObsField *field)
{
	return field->type.class == OBS_TYPE_INTEGER || field->type.class == OBS_TYPE_NUMERIC;
}

static pg_noinline bool
pair_passes(const ObsDecider *decider, const ObsColumn *const columns[2], int row)
{
	const ObsPredicate *predicate = decider->predicate;
	Datum values[2];

	if (is_exact_number(columns[0]->field))
		return numerics_pass(predicate->clause.strategy, numeric_at(columns[0], row),
							 numeric_at(columns[1], row));
	for (int i = 0; i < 2; i++)
	{
		values[i] = obs_column_datum(columns[i], row);
		if (predicate->trims[i])
			values[i] = DirectFunctionCall1(rtrim1, values[i]);
	}
	return DatumGetBool(FunctionCall2Coll(unconstify(FmgrInfo *, &decider->function),
										  predicate->collation, values[0], values[1]));
}

/* Two numbers are brought to one scale, in 128 bits. */
static void
pass_pair(const ObsDecider *decider, const ObsColumn *const columns[2], int count, uint8 *passes)
{
	const ObsField *fields[] = {columns[0]->field, columns[1]->field};
	int shift = obs_key_scale(fields[0]) - obs_key_scale(fields[1]);
	bool by_ints = columns[0]->ints && columns[1]->ints && abs(shift) <= 18 &&
				   (is_exact_number(fields[0]) || fields[0]->type.class == fields[1]->type.class);
	int orders = orders_of(decider->predicate->clause.strategy);
	int64 factors[] = {1, 1};

	for (int i = 0; by_ints && i < abs(shift); i++)
		factors[shift > 0] *= 10;
	for (int i = 0; i < count; i++)
	{
		uint8 cells = columns[0]->cells[i] | columns[1]->cells[i];

		if (by_ints && cells == OBS_CELL_VALUE)
		{
			int128 a = (int128) columns[0]->ints[i] * factors[0];
			int128 b = (int128) columns[1]->ints[i] * factors[1];

			passes[i] = orders >> (1 + (a > b) - (a < b)) & 1;
		}
		else
			passes[i] = has_value(cells) && pair_passes(decider, columns, i);
	}
}

static void
decide_leaf(const ObsDecider *decider, const ObsColumn *all, int count, uint8 *restrict truths)
{
	ObsPredicateKind kind = decider->predicate->kind;
	const ObsColumn *columns[] = {&all[decider->columns[0]],
								  &all[decider->columns[kind == OBS_PREDICATE_PAIR]]};
	const uint8 *restrict cells = columns[0]->cells;
	const uint8 *restrict other_cells = columns[1]->cells;
	const uint8 failing = decider->failing;
	uint8 passes[OBS_BATCH_RECORDS] = {0};

	if (kind == OBS_PREDICATE_IS_NULL)
	{
		for (int i = 0; i < count; i++)
			truths[i] = has_value(cells[i]) ? OBS_FALSE : OBS_TRUE;
		return;
	}
	if (kind == OBS_PREDICATE_BOOLEAN)
		for (int i = 0; i < count; i++)
			passes[i] =
				(columns[0]->ints ? (Datum) columns[0]->ints[i] : columns[0]->datums[i]) != 0;
	else if (kind == OBS_PREDICATE_PAIR)
		pass_pair(decider, columns, count, passes);
	else if (columns[0]->field->type.class == OBS_TYPE_TEXT)
		obs_text_match_run(decider->text, columns[0], count, passes);
	else
		pass_keys(decider, columns[0], count, passes);
	for (int i = 0; i < count; i++)
	{
		uint8 truth = passes[i] ? OBS_TRUE : failing;

		truths[i] = has_value(cells[i] | other_cells[i]) ? truth : OBS_UNKNOWN_TRUTH;
	}
}

void
obs_decide(const ObsDecider *decider, const ObsColumn *columns, int count, uint8 *truths)
{
	const ObsPredicate *predicate = decider->predicate;
	uint8 more[OBS_BATCH_RECORDS];
	ListCell *cell;

	Assert(count <= OBS_BATCH_RECORDS);
	if (decider->constant != NOT_CONSTANT)
		memset(truths, decider->constant, count);
	else if (decider->children == NIL)
		decide_leaf(decider, columns, count, truths);
	else
	{
		check_stack_depth();
		obs_decide(linitial(decider->children), columns, count, truths);
	}

	for (int i = 0; predicate->kind == OBS_PREDICATE_MAP && i < count; i++)
		truths[i] = predicate->map[truths[i]];
	for_each_from(cell, decider->children, 1)
	{
		obs_decide(lfirst(cell), columns, count, more);
		if (predicate->kind == OBS_PREDICATE_AND)
			for (int i = 0; i < count; i++)
				truths[i] = Min(truths[i], more[i]);
		else
			for (int i = 0; i < count; i++)
				truths[i] = Max(truths[i], more[i]);
	}
}
