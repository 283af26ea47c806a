/*
 * outfile_length.c
 *		Finds an outfile's record length from where its headers repeat.
 *
 * Each possible length ("stride") is tried on a sample from the start of the file, shortest first.
 * It fits if every record then begins with a valid header.
 *
 * Two mistakes would be silent. Too short a stride takes a header-like run in an entry's data for
 * an entry; a multiple of the right one drops entries. The entries' own lengths guard against both:
 * a stride is preferred if the longest entry just fills it, and refused if a header lies past the
 * end of an entry's data.
 */
#include "core/detect/outfile_length.h"
#include "core/journal/entry.h"
#include "core/journal/header.h"

typedef struct Search
{
	const ObsSample *sample;
	int type;
	const ObsJournalGeometry *geometry; /* NULL if only the TYPE is known */
	int shortest;
	int longest;
} Search;

/* What the sample shows when it is cut at one stride. */
typedef struct Survey
{
	bool cut;	 /* an entry is longer than its record */
	bool filled; /* an entry is just as long */
} Survey;

/* How long a record the entry needs. Where JOENTL is all that tells, it is a range. */
typedef struct Need
{
	int least;
	int most;
} Need;

static bool
header_at(const Search *search, size_t offset, size_t length)
{
	size_t left = search->sample->length - offset;

	return obs_journal_header_valid(search->type, search->sample->data + offset,
									left < length ? left : length);
}

static Need
entry_need(const Search *search, const uint8_t *record)
{
	const ObsJournalGeometry *geometry = search->geometry;
	int stated = obs_journal_entry_length(record);

	/* JOENTL may count JONVI at its default length, at its real one, or not at all. */
	int slack = OBS_JOURNAL_USUAL_OVERHEAD + OBS_JOURNAL_PREFIX;

	if (search->type <= 2)
		return (Need){stated, stated};
	if (geometry == NULL)
		return (Need){stated - slack, stated + slack};
	if (geometry->esd_varying)
	{
		const uint8_t *data = record + geometry->esd_offset;
		int exact = geometry->esd_offset + (data[-2] << 8 | data[-1]);

		return (Need){exact, exact};
	}
	return (Need){stated - slack, stated + geometry->esd_offset - geometry->header_length};
}

/* The offset in this record of a header that is not within the entry's data, or 0. */
static int
hidden_entry(const Search *search, size_t start, int stride, Need need)
{
	int length = obs_journal_header_length(search->type);

	for (int at = need.most > 2 * length ? need.most - length + 1 : length + 1;
		 at + length < stride && start + at < search->sample->length; at++)
		if (header_at(search, start + at, stride - at))
			return at;
	return 0;
}

/* False unless every record that the sample holds the start of is valid and hides no other. */
static bool
survey_stride(const Search *search, int stride, Survey *survey)
{
	const ObsSample *sample = search->sample;

	*survey = (Survey){0};
	for (size_t start = 0; start + search->shortest <= sample->length; start += stride)
	{
		const uint8_t *record = sample->data + start;
		ObsJournalEntry entry;

		/* Reading an entry looks no further into the record than search->shortest. */
		if (search->geometry != NULL
				? !obs_journal_entry_read(search->geometry, record, stride, &entry)
				: !header_at(search, start, stride))
			return false;

		Need need = entry_need(search, record);

		if (hidden_entry(search, start, stride, need) != 0)
			return false;
		survey->cut |= need.least > stride && stride < search->longest;
		survey->filled |= need.most >= stride || stride == search->shortest;
	}
	return true;
}

static int
find_stride(const Search *search)
{
	const ObsSample *sample = search->sample;
	int64_t total = obs_sample_total(sample);

	/* Two fallbacks, for when no stride fits exactly: each is the first of its kind. */
	int cutting = 0; /* has valid headers, but is shorter than some entry */
	int ragged = 0;	 /* does not divide the file's size; the scan then reports a cut file */

	for (int stride = search->shortest;
		 stride <= search->longest && (size_t) stride <= sample->length; stride++)
	{
		bool alone = stride == total;
		Survey survey;

		if (!(alone || header_at(search, stride, stride)) ||
			!survey_stride(search, stride, &survey))
			continue;

		bool exact = survey.filled && !survey.cut;

		if (total >= 0 && total % stride != 0)
			ragged = ragged != 0 ? ragged : stride;
		else if (exact || (!alone && !survey.cut && cutting == 0))
			return stride;
		else if (!alone && cutting == 0)
			cutting = stride;
	}
	return cutting != 0 ? cutting : ragged;
}

/*
 * True if, in every record, the two bytes at "offset" hold the data's length as JOENTL gives it. A
 * field of a fixed JOESD could do so by chance. So in some record the bytes must also lie before
 * that JOESD, or count something other than padding past the point where its data would end.
 */
static bool
is_length_prefix(const Search *search, int stride, int offset)
{
	const ObsJournalGeometry *geometry = search->geometry;
	int start = offset + OBS_JOURNAL_PREFIX;
	bool apart = false;

	for (size_t at = 0; at + stride <= search->sample->length; at += stride)
	{
		const uint8_t *record = search->sample->data + at;
		int length = record[offset] << 8 | record[offset + 1];

		if (start + length > stride ||
			obs_journal_entry_length(record) !=
				geometry->header_length + OBS_JOURNAL_USUAL_OVERHEAD + length)
			return false;
		apart |= length > 0 && start <= geometry->esd_offset;
		for (int i = geometry->esd_offset + length; length > 0 && i < start + length; i++)
			apart |= record[i] != 0 && record[i] != 0x40;
	}
	return apart;
}

/* *CALC fits any record length, so nothing else would notice that *VARLEN was left out. */
static bool
is_really_varying(const Search *search, int stride)
{
	for (int offset = search->geometry->nvi_offset + 1; offset + OBS_JOURNAL_PREFIX < stride;
		 offset++)
		if (is_length_prefix(search, stride, offset))
			return true;
	return false;
}

int
obs_journal_find_record_length(const ObsJournalGeometry *geometry, const ObsSample *sample)
{
	Search search = {sample, geometry->type, geometry, geometry->esd_offset + OBS_JOURNAL_CALC_DATA,
					 geometry->longest_record};
	int stride = find_stride(&search);

	return geometry->type >= 3 && !geometry->esd_varying && is_really_varying(&search, stride)
			   ? 0
			   : stride;
}

bool
obs_journal_skips_entries(const ObsJournalGeometry *geometry, const ObsSample *sample)
{
	int stride = geometry->record_length;
	Search search = {sample, geometry->type, geometry};

	/* Only a cut entry can cover the next header, so a few records are enough. */
	for (size_t start = 0; start < (size_t) stride * 4 && start + stride <= sample->length;
		 start += stride)
	{
		const uint8_t *record = sample->data + start;
		ObsJournalEntry entry;

		if (!obs_journal_entry_read(geometry, record, stride, &entry))
			return false;

		int at = hidden_entry(&search, start, stride, entry_need(&search, record));

		if (at != 0 && stride % at == 0)
			return true;
	}
	return false;
}

int
obs_journal_find_stride(int type, const ObsSample *sample)
{
	Search search = {sample, type, NULL, obs_journal_header_length(type) + (type <= 2 ? 1 : 2),
					 OBS_JOURNAL_MAX_RECORD};

	return find_stride(&search);
}
