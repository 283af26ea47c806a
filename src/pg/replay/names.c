/*
 * names.c
 *		Notices when the options object, library and member fail to name the journaled file.
 *
 * A replay moves its position past every entry that the options leave out. That is right on a night
 * when only other files changed, but loses every change if an option is wrong. So an export in
 * which nothing matches gets a notice, and a wrong CCSID, which can be recognized, gets more.
 *
 * Besides letters, digits, "_" and ".", a system name can hold the bytes X'5B', X'7B' and X'7C'.
 * These "national characters" are $, # and @ in CCSID 37, and other characters elsewhere. An option
 * that is encoded in the wrong CCSID differs from the entries' name only at such places. If it has
 * some other byte there, no file can have that name, and the CCSID is certainly wrong. If not, the
 * entries may be those of a second file with a similar name.
 */
#include "postgres.h"

#include "pg/layout/option_list.h"
#include "pg/layout/source.h"
#include "pg/record/image.h"
#include "pg/replay/action.h"
#include "pg/replay/names.h"

#define NO_FILTER (-1)

static bool
is_national(uint8 byte)
{
	return byte == 0x5B || byte == 0x7B || byte == 0x7C;
}

/* True of a capital letter, a digit, a blank, "_" or ".": the same byte in every EBCDIC page. */
static bool
is_invariant(uint8 byte)
{
	return (byte >= 0xC1 && byte <= 0xC9) || (byte >= 0xD1 && byte <= 0xD9) ||
		   (byte >= 0xE2 && byte <= 0xE9) || (byte >= 0xF0 && byte <= 0xF9) || byte == 0x40 ||
		   byte == 0x6D || byte == 0x4B;
}

/* True if "name" could be the filter's name in another CCSID. */
static bool
looks_alike(const ObsNameFilter *filter, const uint8 *name)
{
	for (int i = 0; i < OBS_NAME_LENGTH; i++)
	{
		if (name[i] != filter->name[i] && (!is_national(name[i]) || is_invariant(filter->name[i])))
			return false;
	}
	return true;
}

/* True if the filter has only bytes that a name without quotes can have. */
static bool
is_ordinary_name(const ObsNameFilter *filter)
{
	for (int i = 0; i < OBS_NAME_LENGTH; i++)
	{
		if (!is_invariant(filter->name[i]) && !is_national(filter->name[i]))
			return false;
	}
	return true;
}

/* A filter that the entry fails, if it fails them only in national characters; else NO_FILTER. */
static int
find_lookalike(const ObsLayout *layout, const ObsRecord *record)
{
	int failed = NO_FILTER;

	for (int i = 0; i < layout->nname_filters; i++)
	{
		const ObsNameFilter *filter = &layout->name_filters[i];
		const uint8 *name = record->data + filter->offset;

		if (!obs_name_is_set(name) || memcmp(name, filter->name, OBS_NAME_LENGTH) == 0)
			continue;
		if (!looks_alike(filter, name))
			return NO_FILTER;
		if (failed == NO_FILTER || !is_ordinary_name(filter))
			failed = i;
	}
	return failed;
}

/* Stricter than obs_record_names_object, which lets a blank name pass any filter. */
static bool
has_every_name(const ObsLayout *layout, const ObsRecord *record)
{
	for (int i = 0; i < layout->nname_filters; i++)
	{
		const ObsNameFilter *filter = &layout->name_filters[i];

		if (memcmp(record->data + filter->offset, filter->name, OBS_NAME_LENGTH) != 0)
			return false;
	}
	return obs_name_is_set(record->data + layout->names_offset);
}

void
obs_names_observe(ObsNameCheck *check, const ObsLayout *layout, const ObsExport *export,
				  const ObsRecord *record, const ObsEntryId *id)
{
	ObsStop stop;

	check->has_match = check->has_match || has_every_name(layout, record);
	if (check->has_match || strchr("RFD", record->entry.code) == NULL)
		return;
	check->has_changes |= obs_action_is_change(obs_entry_action(export, record, &stop)) &&
						  !obs_record_has_names(layout, record->data);
	if (check->lookalike.number != 0)
		return;

	check->filter = find_lookalike(layout, record);
	if (check->filter == NO_FILTER)
		return;
	check->lookalike = *id;
	memcpy(check->name, record->data + layout->name_filters[check->filter].offset, OBS_NAME_LENGTH);
}

static void
report_lookalike(const ObsNameCheck *check, const ObsLayout *layout, int elevel)
{
	const ObsNameFilter *filter = &layout->name_filters[check->filter];
	int part = (filter->offset - layout->names_offset) / OBS_NAME_LENGTH;
	const char *options[] = {"object", "library", "member"};
	const char *values[] = {layout->options.object, layout->options.library,
							layout->options.member};
	int ccsid = obs_header_ccsid(&layout->options);
	const char *name = obs_export_name_text(layout, check->name);

	Assert(part >= 0 && part < (int) lengthof(options));

	/* A name in double quotes can have any character. */
	bool certain = !is_ordinary_name(filter) && obs_trimmed(values[part])[0] != '"';

	ereport(certain ? elevel : WARNING, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the %s \"%s\" of table \"%s\" matches no entry in CCSID %d", options[part],
				   values[part], layout->name, ccsid),
			errdetail("The name in %s reads as \"%s\", and differs only in characters that depend "
					  "on the CCSID.",
					  obs_entry_name(&check->lookalike), name),
			errhint("If that is the same %s, set the table's ccsid to that of the IBM i, or write "
					"the name as it reads here. Then replay from the same position again.",
					options[part]));
}

void
obs_names_report(const ObsNameCheck *check, const ObsLayout *layout, int elevel)
{
	if (check->has_match)
		return;
	if (check->lookalike.number != 0)
		report_lookalike(check, layout, elevel);
	else if (check->has_changes)
		ereport(NOTICE, errmsg("every change in the export is to another file"),
				errhint("Check the options object, library, member and ccsid of table \"%s\".",
						layout->name));
}
