/*
 * rounding.c
 *		Whether a type's input function rounds or cuts a text that it accepts.
 *
 * Input functions round to the type's modifier, to the microsecond and to the currency's places,
 * and they cut names. An array or a composite value is parsed a second time with text for its
 * parts, and each part is then judged by its own type.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/compat/compat.h"
#include "pg/value/numeric.h"
#include "pg/value/rounding.h"

#define DIGITS "0123456789"
#define MICROSECOND_PLACES 6

static bool
keeps_microseconds(Oid base)
{
	return base == TIMEOID || base == TIMETZOID || base == TIMESTAMPOID || base == TIMESTAMPTZOID ||
		   base == INTERVALOID || base == TSRANGEOID || base == TSTZRANGEOID ||
		   base == TSMULTIRANGEOID || base == TSTZMULTIRANGEOID;
}

bool
obs_input_can_round(Oid typid, int32 typmod)
{
	Oid base = getBaseTypeAndTypmod(typid, &typmod);
	Oid element = get_element_type(base);

	if (OidIsValid(element))
		return obs_input_can_round(element, typmod);
	return typmod >= 0 || base == NAMEOID || base == CHAROID || base == MONEYOID ||
		   keeps_microseconds(base) || type_is_rowtype(base);
}

static Datum
parse_as(Oid typid, int32 typmod, const char *text)
{
	Oid function;
	Oid parameter;

	getTypeInputInfo(typid, &function, &parameter);
	return OidInputFunctionCall(function, unconstify(char *, text), parameter, typmod);
}

/* The place after the last digit other than zero of a fraction, given its first digit. */
static int
significant_places(const char *fraction)
{
	int places = (int) strspn(fraction, DIGITS);

	while (places > 0 && fraction[places - 1] == '0')
		places--;
	return places;
}

/* In an interval, a fraction that is followed by a longer unit than seconds may yet be exact. */
static bool
passes_microseconds(Oid base, const char *text)
{
	for (const char *point = text; (point = strchr(point, '.')) != NULL; point++)
	{
		const char *unit = point + 1 + strspn(point + 1, DIGITS " ");

		if (significant_places(point + 1) > MICROSECOND_PLACES &&
			(base != INTERVALOID || *unit == '\0' || pg_ascii_tolower(*unit) == 's'))
			return true;
	}
	return false;
}

/* Whatever the locale's signs and separators are, an amount that is kept has the text's digits. */
static bool
money_is_rounded(const char *text)
{
	ObsDecimal written;
	ObsDecimal kept;

	obs_decimal_clear(&written);
	for (const char *next = text; *next && written.ndigits < OBS_DECIMAL_MAX_DIGITS; next++)
		if (*next >= '0' && *next <= '9')
			obs_decimal_push(&written, *next - '0');
	obs_decimal_from_int64(&kept, DatumGetInt64(parse_as(MONEYOID, -1, text)));

	/* Only the significant digits are compared, so the two are given the same magnitude. */
	written.scale = written.ndigits;
	kept.scale = kept.ndigits;
	kept.negative = false;
	return !obs_decimal_equal(&written, &kept);
}

/*
 * An interval's modifier also says what a bare number means: "30" is 30 days in an "interval day".
 * This spells that out, so that the text means the same without the modifier.
 */
static const char *
spell_out_interval(const char *text, int32 typmod)
{
	static const struct
	{
		int field;
		const char *unit;
	} units[] = {{SECOND, "second"}, {MINUTE, "minute"}, {HOUR, "hour"},
				 {DAY, "day"},		 {MONTH, "month"},	 {YEAR, "year"}};
	int range = INTERVAL_RANGE(typmod);
	const char *end = text + strlen(text);

	while (end > text && end[-1] == ' ')
		end--;

	const char *last = end;

	while (last > text && last[-1] != ' ')
		last--;

	const char *digits = last + strspn(last, "+-");
	const char *colon = strchr(digits, ':');

	if (range == (INTERVAL_MASK(MINUTE) | INTERVAL_MASK(SECOND)) && colon &&
		!strchr(colon + 1, ':'))
		return psprintf("%s0:%s", pnstrdup(text, digits - text), digits);
	for (size_t i = 0; i < lengthof(units) && digits + strspn(digits, DIGITS ".") == end; i++)
		if (range & INTERVAL_MASK(units[i].field))
			return psprintf("%s %s", text, units[i].unit);
	return text;
}

static bool
modifier_rounds(Oid base, int32 typmod, const char *text)
{
	TypeCacheEntry *entry = lookup_type_cache(base, TYPECACHE_EQ_OPR_FINFO);
	const char *unbounded = base == INTERVALOID ? spell_out_interval(text, typmod) : text;

	return OidIsValid(entry->eq_opr) &&
		   !DatumGetBool(FunctionCall2Coll(&entry->eq_opr_finfo, entry->typcollation,
										   parse_as(base, typmod, text),
										   parse_as(base, -1, unbounded)));
}

static ObsStatus
array_rounding(Oid element, int32 typmod, const char *written)
{
	ObsStatus status = OBS_OK;
	Datum *parts;
	bool *nulls;
	int count;

	deconstruct_array(DatumGetArrayTypeP(parse_as(TEXTARRAYOID, -1, written)), TEXTOID, -1, false,
					  TYPALIGN_INT, &parts, &nulls, &count);
	for (int i = 0; i < count && status == OBS_OK; i++)
		if (!nulls[i])
			status = obs_input_rounding(element, typmod, TextDatumGetCString(parts[i]));
	return status;
}

static ObsStatus
composite_rounding(Oid base, const char *written)
{
	TupleDesc declared = lookup_rowtype_tupdesc_copy(base, -1);
	ObsStatus status = OBS_OK;
	List *live = NIL;

	for (int i = 0; i < declared->natts; i++)
		if (!TupleDescAttr(declared, i)->attisdropped)
			live = lappend(live, TupleDescAttr(declared, i));

	TupleDesc texts = CreateTemplateTupleDesc(list_length(live));

	for (int i = 1; i <= texts->natts; i++)
		TupleDescInitEntry(texts, (AttrNumber) i, "part", TEXTOID, -1, 0);

	HeapTupleHeader parts =
		DatumGetHeapTupleHeader(parse_as(RECORDOID, BlessTupleDesc(texts)->tdtypmod, written));

	for (int i = 0; live != NIL && i < list_length(live) && status == OBS_OK; i++)
	{
		Form_pg_attribute attribute = list_nth(live, i);
		bool isnull;
		Datum part = GetAttributeByNum(parts, (AttrNumber) (i + 1), &isnull);

		if (!isnull)
			status = obs_input_rounding(attribute->atttypid, attribute->atttypmod,
										TextDatumGetCString(part));
	}
	return status;
}

ObsStatus
obs_input_rounding(Oid typid, int32 typmod, const char *text)
{
	check_stack_depth();
	if (!obs_input_can_round(typid, typmod))
		return OBS_OK;

	Oid base = getBaseTypeAndTypmod(typid, &typmod);
	Oid element = get_element_type(base);

	if (OidIsValid(element))
		return array_rounding(element, typmod, text);
	if (type_is_rowtype(base))
		return composite_rounding(base, text);
	if (base == NAMEOID || base == CHAROID)
		return strlen(text) >= (base == NAMEOID ? NAMEDATALEN : 2) ? OBS_TOO_LONG : OBS_OK;

	bool rounded = (base == MONEYOID && money_is_rounded(text)) ||
				   (keeps_microseconds(base) && passes_microseconds(base, text)) ||
				   (typmod >= 0 && modifier_rounds(base, typmod, text));

	return rounded ? OBS_WOULD_ROUND : OBS_OK;
}
