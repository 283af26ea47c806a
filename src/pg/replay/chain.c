/*
 * chain.c
 *		Puts overlapping exports in the order of their entries, so that each entry is read once.
 *
 * One export follows another if it holds that one's last entry. Neither sequence numbers nor times
 * always rise, so only finding the entry proves that. They nearly always do rise, though, so at
 * first an entry is sought only where one of the two makes it likely, and by bisection. Before a
 * gap is reported, the search is made again through every record.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/replay/chain.h"

typedef struct Link
{
	ObsFileName *name;
	ObsEntryId ends[2]; /* its first entry and its last */
	ObsLandmark marks[2];
	bool is_placed;
} Link;

typedef struct Chain
{
	const ObsExport *export;
	ObsRecordBatch *batch;
	List *links;
	List *placed; /* in order */
	bool is_thorough;
} Chain;

static ObsInput *
open_link(const Chain *chain, Link *link)
{
	ObsInput *input = obs_input_open_file(chain->export->layout, link->name);

	if (!obs_input_is_version(input, &link->name->version))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_IN_USE),
			errmsg("file \"%s\" was replaced during the call", obs_file_label(link->name->name)));
	return input;
}

static ObsLandmark
read_mark(const Chain *chain, int index, ObsEntryId *id)
{
	ObsRecord record;

	obs_export_entry(chain->export, chain->batch, index, &record, id);
	return (ObsLandmark){id->position.sequence, obs_export_time(chain->export, &record)};
}

static ObsLandmark
mark_at(const Chain *chain, ObsInput *input, int64 number, ObsEntryId *id)
{
	ObsFramePosition place = obs_input_place(input, number);

	obs_input_seek(input, &place, number);
	if (!obs_input_next(input, chain->batch))
		elog(ERROR, "an export has lost a record");
	return read_mark(chain, 0, id);
}

/* False if the file is empty. */
static bool
read_ends(const Chain *chain, Link *link)
{
	ObsInput *input = open_link(chain, link);
	bool has_any = obs_input_next(input, chain->batch);

	if (has_any)
		link->marks[0] = read_mark(chain, 0, &link->ends[0]);
	if (has_any && input->fixed_records > 0)
		link->marks[1] = mark_at(chain, input, input->fixed_records, &link->ends[1]);
	else
		for (bool more = has_any; more; more = obs_input_next(input, chain->batch))
			link->marks[1] = read_mark(chain, chain->batch->frames.count - 1, &link->ends[1]);
	obs_input_close(input);
	for (int end = 0; has_any && end < 2; end++)
		if (link->marks[end].sequence == OBS_NO_NUMBER)
			obs_replay_stop(&link->ends[end], OBS_STOP_NO_SEQUENCE, NULL);
	return has_any;
}

static bool
same_mark(ObsLandmark a, ObsLandmark b)
{
	return a.sequence == b.sequence && a.time == b.time;
}

static int64
bisect(const Chain *chain, ObsInput *input, ObsLandmark sought)
{
	ObsEntryId id;

	for (int64 low = 1, high = input->fixed_records; low <= high;)
	{
		int64 middle = low + (high - low) / 2;
		ObsLandmark mark = mark_at(chain, input, middle, &id);

		if (same_mark(mark, sought))
			return middle;
		if (mark.time != sought.time ? mark.time < sought.time : mark.sequence < sought.sequence)
			low = middle + 1;
		else
			high = middle - 1;
	}
	return 0;
}

/* The number of the entry's record, or 0. */
static int64
find_entry(const Chain *chain, Link *link, ObsLandmark sought)
{
	const ObsLandmark *marks = link->marks;
	ObsEntryId id;

	for (int end = 0; end < 2; end++)
		if (same_mark(marks[end], sought))
			return link->ends[end].number;
	if (!chain->is_thorough && (sought.time < marks[0].time || sought.time > marks[1].time))
		return 0;

	ObsInput *input = open_link(chain, link);
	int64 found = bisect(chain, input, sought);

	if (found == 0 && input->seekable)
		obs_input_seek(input, &input->start, PG_INT64_MAX);
	while (found == 0 && obs_input_next(input, chain->batch))
		for (int i = 0; found == 0 && i < chain->batch->frames.count; i++)
			if (same_mark(read_mark(chain, i, &id), sought))
				found = id.number;
	obs_input_close(input);
	return found;
}

static const Link *
outer_link(const Chain *chain, int end)
{
	return end == 0 ? linitial(chain->placed) : llast(chain->placed);
}

/*
 * Adds exports at one end for as long as one of them goes further. "end" is 0 for the front. Those
 * that lie wholly within a new one make way for it.
 */
static void
extend(Chain *chain, int end)
{
	for (int i = 0; i < list_length(chain->links); i++)
	{
		Link *link = list_nth(chain->links, i);
		int64 found =
			link->is_placed ? 0 : find_entry(chain, link, outer_link(chain, end)->marks[end]);

		if (found == 0 || found == link->ends[end].number)
			continue;
		link->is_placed = true;
		while (chain->placed != NIL &&
			   find_entry(chain, link, outer_link(chain, end)->marks[1 - end]) > 0)
			chain->placed =
				end == 0 ? list_delete_first(chain->placed) : list_delete_last(chain->placed);
		chain->placed = end == 0 ? lcons(link, chain->placed) : lappend(chain->placed, link);
		i = -1;
	}
}

/* The index of the last export of the chain that holds the entry, or -1. */
static int
last_holder(const Chain *chain, ObsLandmark sought)
{
	int index = list_length(chain->placed) - 1;

	while (index >= 0 && find_entry(chain, list_nth(chain->placed, index), sought) == 0)
		index--;
	return index;
}

/* Returns an export that neither joins the chain nor lies before it, or NULL. */
static const Link *
build(Chain *chain, List *landmarks, bool no_gaps)
{
	Link *anchor = llast(chain->links);
	const Link *stray = NULL;
	bool has_position = false;
	ListCell *cell;

	foreach(cell, chain->links)
	{
		((Link *) lfirst(cell))->is_placed = false;
		if (landmarks != NIL && !has_position &&
			(has_position =
				 find_entry(chain, lfirst(cell), *(ObsLandmark *) linitial(landmarks)) > 0))
			anchor = lfirst(cell);
	}
	anchor->is_placed = true;
	chain->placed = list_make1(anchor);
	extend(chain, 1);
	extend(chain, 0);
	extend(chain, 1);

	foreach(cell, chain->links)
	{
		const Link *link = lfirst(cell);
		const Link *front = linitial(chain->placed);

		if (link->is_placed)
			continue;
		if (last_holder(chain, link->marks[1]) >= 0
				? last_holder(chain, link->marks[0]) >= 0 || (chain->is_thorough && !no_gaps)
				: !no_gaps && link->marks[1].time < front->marks[0].time)
			continue;
		if (stray == NULL || link->marks[1].time < front->marks[0].time)
			stray = link;
	}
	return stray;
}

static void __attribute__((noreturn)) report_gap(const Chain *chain, const Link *stray)
{
	const Link *front = linitial(chain->placed);
	bool is_earlier = stray->marks[1].time < front->marks[0].time;
	const Link *before = is_earlier ? stray : llast(chain->placed);
	const Link *after = is_earlier ? front : stray;

	ereport(
		ERROR, errcode(ERRCODE_DATA_EXCEPTION),
		errmsg("there is a gap between the exports, after %s", obs_entry_name(&before->ends[1])),
		errdetail("File \"%s\" ends there. File \"%s\" begins at %s, and they share no entry.",
				  obs_file_label(before->name->name), obs_file_label(after->name->name),
				  obs_entry_name(&after->ends[0])),
		errhint("Add an export from entry " UINT64_FORMAT " to entry " UINT64_FORMAT
				" or later, with the same selection as the others.",
				before->marks[1].sequence, after->marks[0].sequence));
}

static int
compare_starts(const ListCell *a, const ListCell *b)
{
	Timestamp times[] = {((Link *) lfirst(a))->marks[0].time, ((Link *) lfirst(b))->marks[0].time};

	return (times[0] > times[1]) - (times[0] < times[1]);
}

static bool
holds_all(const Chain *chain, List *landmarks, int *first)
{
	ListCell *cell;

	*first = list_length(chain->placed) - 1;
	foreach(cell, landmarks)
	{
		int holder = last_holder(chain, *(ObsLandmark *) lfirst(cell));

		*first = Min(*first, holder);
	}
	return *first >= 0;
}

void
obs_chain_exports(ObsExport *export, List *landmarks, bool from_start, bool no_gaps)
{
	Chain chain = {export, palloc(sizeof(ObsRecordBatch))};
	const Link *stray = NULL;
	int first = 0;
	ListCell *cell;

	foreach(cell, list_length(export->files) > 1 ? export->files : NIL)
	{
		Link *link = palloc0(sizeof(Link));

		link->name = ((ObsExportFile *) lfirst(cell))->name;
		if (read_ends(&chain, link))
			chain.links = lappend(chain.links, link);
	}
	if (chain.links == NIL)
		return;
	list_sort(chain.links, compare_starts);

	stray = build(&chain, landmarks, no_gaps);
	if (stray || !holds_all(&chain, landmarks, &first))
	{
		chain.is_thorough = true;
		if ((stray = build(&chain, landmarks, no_gaps)) != NULL)
			report_gap(&chain, stray);
		(void) holds_all(&chain, landmarks, &first);
	}

	chain.is_thorough = true;
	export->files = NIL;
	for (int i = from_start ? 0 : Max(first, 0); i < list_length(chain.placed); i++)
	{
		Link *link = list_nth(chain.placed, i);
		const Link *previous = export->files != NIL ? list_nth(chain.placed, i - 1) : NULL;
		ObsExportFile *file = palloc(sizeof(ObsExportFile));

		*file = (ObsExportFile){link->name, 1};
		if (previous)
			file->first += find_entry(&chain, link, previous->marks[1]);
		export->files = lappend(export->files, file);

		/* It holds the other's first entry but not its last, so their selections differ. */
		if (previous && file->first == 1)
		{
			chain.placed = list_make1(unconstify(Link *, previous));
			report_gap(&chain, link);
		}
	}
}
