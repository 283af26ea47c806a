/*
 * text_match.c
 *		Decides a predicate on a column of text, just as its operator would.
 *
 * Equality under a deterministic collation, and LIKE with one literal part, are comparisons of
 * bytes. All else calls the operator's own function.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "pg/compat/avx2.h"
#include "pg/compat/compat.h"
#include "pg/filter/counted_string.h"
#include "pg/filter/text_match.h"

typedef enum Method
{
	BY_FUNCTION,
	EQUALS_ONE,
	EQUALS_ANY,
	BEGINS,
	ENDS,
	CONTAINS,
} Method;

struct ObsTextMatch
{
	Method method;
	bool negated;
	bool trims;
	int count;
	ObsString *strings; /* in order */

	const ObsPredicate *predicate;
	const Datum *operands;
	FmgrInfo function;
};

static inline ObsString
bytes_of(Datum value, bool trims)
{
	const char *text = VARDATA_ANY(DatumGetPointer(value));
	int length = (int) VARSIZE_ANY_EXHDR(DatumGetPointer(value));

	return trims ? obs_without_blanks(text, length) : (ObsString){text, length};
}

/* In other encodings the bytes of one character can be found inside two others. */
static Method
like_method(ObsString *pattern)
{
	bool open_start = pattern->length > 0 && pattern->text[0] == '%';
	bool open_end = pattern->length > open_start && pattern->text[pattern->length - 1] == '%';
	ObsString literal = {pattern->text + open_start, pattern->length - open_start - open_end};

	for (int i = 0; i < literal.length; i++)
		if (strchr("%_\\", literal.text[i]))
			return BY_FUNCTION;
	if (literal.length == 0 ||
		(GetDatabaseEncoding() != PG_UTF8 && pg_database_encoding_max_length() > 1))
		return BY_FUNCTION;
	*pattern = literal;
	return open_start ? (open_end ? CONTAINS : ENDS) : open_end ? BEGINS : EQUALS_ONE;
}

ObsTextMatch *
obs_text_match_create(const ObsPredicate *predicate, const Datum *operands, int count)
{
	ObsTextMatch *match = palloc0(sizeof(ObsTextMatch));
	Oid function = predicate->function;
	bool is_padded = function == F_BPCHAREQ || function == F_BPCHARNE;
	Datum *whole = palloc(count * sizeof(Datum));

	*match = (ObsTextMatch){.trims = predicate->trims[0] || is_padded,
							.count = count,
							.strings = palloc(count * sizeof(ObsString)),
							.predicate = predicate,
							.operands = whole};
	for (int i = 0; i < count; i++)
		match->strings[i] =
			bytes_of(whole[i] = PointerGetDatum(DatumGetTextPP(operands[i])), is_padded);
	qsort(match->strings, count, sizeof(ObsString), obs_compare_strings);
	fmgr_info(function, &match->function);

	if (!obs_collation_is_deterministic(predicate->collation))
		return match;
	if (is_padded || function == F_TEXTEQ || function == F_TEXTNE)
		match->method = count == 1 ? EQUALS_ONE : EQUALS_ANY;
	else if (function == F_STARTS_WITH)
		match->method = BEGINS;
	else if (function == F_TEXTLIKE || function == F_TEXTNLIKE || function == F_BPCHARLIKE ||
			 function == F_BPCHARNLIKE)
		match->method = like_method(match->strings);
	match->negated =
		match->method != BY_FUNCTION && (function == F_TEXTNE || function == F_BPCHARNE ||
										 function == F_TEXTNLIKE || function == F_BPCHARNLIKE);
	return match;
}

static bool
call_function(const ObsTextMatch *match, Datum value)
{
	if (match->predicate->trims[0])
		value = DirectFunctionCall1(rtrim1, value);
	for (int i = 0; i < match->count; i++)
		if (DatumGetBool(FunctionCall2Coll(unconstify(FmgrInfo *, &match->function),
										   match->predicate->collation, value, match->operands[i])))
			return true;
	return false;
}

static inline bool
has_at(const char *place, ObsString sought)
{
	return sought.length == 0 ||
		   (place[0] == sought.text[0] &&
			(sought.length == 1 || memcmp(place, sought.text, sought.length) == 0));
}

static pg_attribute_always_inline bool
passes_by(const ObsTextMatch *match, Method method, ObsString sought, Datum datum)
{
	ObsString value = bytes_of(datum, match->trims);

	switch (method)
	{
		case BY_FUNCTION:
			return call_function(match, datum);
		case EQUALS_ONE:
			return value.length == sought.length && has_at(value.text, sought);
		case EQUALS_ANY:
			return bsearch(&value, match->strings, match->count, sizeof(ObsString),
						   obs_compare_strings) != NULL;
		case BEGINS:
			return value.length >= sought.length && has_at(value.text, sought);
		case ENDS:
			return value.length >= sought.length &&
				   has_at(value.text + value.length - sought.length, sought);
		case CONTAINS:
			break;
	}
	return memmem(value.text, value.length, sought.text, sought.length) != NULL;
}

static pg_attribute_always_inline void
run_by(const ObsTextMatch *match, Method method, const ObsColumn *column, int count, uint8 *passes)
{
	/* Local copies, so that the compiler need not assume that the output aliases them. */
	const ObsString sought = match->count > 0 ? match->strings[0] : (ObsString){""};
	const uint8 *cells = column->cells;
	const Datum *datums = column->datums;
	const bool negated = match->negated;

	for (int i = 0; i < count; i++)
		passes[i] =
			cells[i] == OBS_CELL_VALUE && passes_by(match, method, sought, datums[i]) != negated;
}

#ifdef OBS_AVX2

/* The first, middle and last bytes of what is sought, each in every place of a vector */
typedef struct Probe
{
	int length;
	__m256i first;
	__m256i middle;
	__m256i last;
} Probe;

static OBS_AVX2_INLINE Probe
probe_for(ObsString sought)
{
	return (Probe){sought.length, _mm256_set1_epi8(sought.text[0]),
				   _mm256_set1_epi8(sought.text[sought.length / 2]),
				   _mm256_set1_epi8(sought.text[sought.length - 1])};
}

static OBS_AVX2_INLINE __m256i
equal_bytes(const char *data, __m256i byte)
{
	return _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *) data), byte);
}

/* A bit for each of the 32 places from "data" on that has those three bytes. */
static OBS_AVX2_INLINE uint32
likely_places(const Probe *probe, const char *data)
{
	return _mm256_movemask_epi8(equal_bytes(data, probe->first) &
								equal_bytes(data + probe->length / 2, probe->middle) &
								equal_bytes(data + probe->length - 1, probe->last));
}

static OBS_AVX2 pg_noinline bool
contains_avx2(ObsString sought, const ObsColumn *column, int row)
{
	const Probe probe = probe_for(sought);
	ObsString value = bytes_of(column->datums[row], false);
	int places = value.length - sought.length + 1;

	if (!obs_column_has_slack(column, row))
		return memmem(value.text, value.length, sought.text, sought.length) != NULL;
	for (const char *data = value.text; places > 0; places -= 32, data += 32)
		for (uint32 bits = _bzhi_u32(likely_places(&probe, data), Min(places, 32)); bits != 0;
			 bits &= bits - 1)
			if (memcmp(data + _tzcnt_u32(bits), sought.text, sought.length) == 0)
				return true;
	return false;
}

/* Most values are short and have no likely place, which one look shows. */
static OBS_AVX2 void
run_contains_avx2(const ObsTextMatch *match, const ObsColumn *from, int count, uint8 *passes)
{
	const ObsColumn column = *from;
	const ObsString sought = match->strings[0];
	const Probe probe = probe_for(sought);
	const bool negated = match->negated;

	for (int i = 0; i < count; i++)
	{
		const char *text = DatumGetPointer(column.datums[i]);
		int places = obs_column_has_slack(&column, i)
						 ? (int) VARSIZE(text) - VARHDRSZ - sought.length + 1
						 : 0;

		if (likely(places > 0 && places <= 32 &&
				   _bzhi_u32(likely_places(&probe, VARDATA(text)), places) == 0))
			passes[i] = negated;
		else
			passes[i] =
				column.cells[i] == OBS_CELL_VALUE && contains_avx2(sought, from, i) != negated;
	}
}

#endif

/* The values of a field of one byte are shared, so equal values have one address. */
static void
run_on_shared(const ObsTextMatch *match, const ObsColumn *column, int count, uint8 *passes)
{
	const ObsString sought = match->count > 0 ? match->strings[0] : (ObsString){""};
	const uint8 *cells = column->cells;
	const Datum *datums = column->datums;
	Datum known[64] = {0};
	uint8 answers[64];

	for (int i = 0; i < count; i++)
	{
		int place = (int) (datums[i] / 8 % lengthof(known));

		if (unlikely(cells[i] != OBS_CELL_VALUE))
			continue;
		if (unlikely(known[place] != datums[i]))
		{
			known[place] = datums[i];
			answers[place] = passes_by(match, match->method, sought, datums[i]) != match->negated;
		}
		passes[i] = answers[place];
	}
}

void
obs_text_match_run(const ObsTextMatch *match, const ObsColumn *column, int count, uint8 *passes)
{
#ifdef OBS_AVX2
	if (match->method == CONTAINS && !match->trims && column->text_loader && obs_use_avx2())
	{
		run_contains_avx2(match, column, count, passes);
		return;
	}
#endif
	if (column->int_loader)
		run_on_shared(match, column, count, passes);
	else if (match->method == EQUALS_ONE)
		run_by(match, EQUALS_ONE, column, count, passes);
	else
		run_by(match, match->method, column, count, passes);
}
