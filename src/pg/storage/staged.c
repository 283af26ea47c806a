/*
 * staged.c
 *		The files that this transaction has written.
 *
 * A draft is only ever appended to, so a version of a file is a draft and a size. That is all that
 * a scan or a savepoint needs to keep. Each subtransaction that writes pushes a Version, and
 * whatever is buffered belongs to the newest. A draft stays on disk while a Version or a scan
 * refers to it, and at the longest until the transaction ends.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "commands/tablecmds.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

#include "pg/storage/file.h"
#include "pg/storage/replace.h"
#include "pg/storage/staged.h"

#define COPY_SIZE (256 * 1024)

/* It lives in TopMemoryContext, since a scan's memory can outlast the transaction's. */
typedef struct Draft
{
	dlist_node link; /* in ObsStagedFile.drafts, while it is on disk */
	bool on_disk;
	int references;
	char path[FLEXIBLE_ARRAY_MEMBER];
} Draft;

typedef struct Version
{
	struct Version *older;
	SubTransactionId owner;
	Draft *draft;
	int64 size;
	int64 records;
	int64 plain_size;		/* before compression, and without what is buffered */
	ObsOutputFormat format; /* of the last finished write; compression is "by name" for none */
} Version;

struct ObsStagedFile
{
	ObsStagedFile *next;
	MemoryContext context;
	ObsDestination target;
	bool kept;		 /* it began as a copy, so changes by other programs would be lost */
	bool is_private; /* see obs_staged_open_private */
	Version *version;
	dlist_head drafts;

	MemoryContext output_context;
	ObsOutput *output; /* or NULL */
	const ObsOutputFormat *output_format;
	bool output_busy; /* still set if an error came in the middle of a write */
};

static ObsStagedFile *staged_files = NULL;

static Draft *
create_draft(ObsStagedFile *file)
{
	char *path = obs_draft_path(&file->target);
	Draft *draft = MemoryContextAlloc(TopMemoryContext, sizeof(Draft) + strlen(path) + 1);

	strlcpy(draft->path, path, strlen(path) + 1);
	pfree(path);
	draft->on_disk = true;
	draft->references = 0;
	dlist_push_head(&file->drafts, &draft->link);
	return draft;
}

static void
remove_from_disk(Draft *draft)
{
	if (!draft->on_disk)
		return;
	draft->on_disk = false;
	dlist_delete(&draft->link);
	obs_draft_remove(draft->path);
}

static void
release_draft(void *argument)
{
	Draft *draft = argument;

	Assert(draft->references > 0);
	if (--draft->references > 0)
		return;
	remove_from_disk(draft);
	pfree(draft);
}

/* Keeps a draft for as long as the current memory context lasts. */
static void
hold_draft(Draft *draft)
{
	MemoryContextCallback *releaser = palloc(sizeof(MemoryContextCallback));

	*releaser = (MemoryContextCallback){.func = release_draft, .arg = draft};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, releaser);
	draft->references++;
}

static void
write_draft(void *staged, const uint8_t *bytes, size_t size)
{
	ObsStagedFile *file = staged;

	obs_draft_write(&file->target, file->version->draft->path, file->version->size, bytes, size);
	file->version->size += size;
}

static void
drop_output(ObsStagedFile *file)
{
	MemoryContextReset(file->output_context);
	file->output = NULL;
	file->output_format = NULL;
	file->output_busy = false;
}

/* An exception handler can catch the failure to write rows that its caller had buffered. */
static inline void
claim_output(ObsStagedFile *file)
{
	if (unlikely(file->output_busy))
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("an earlier write to file \"%s\" failed", file->target.name)));
	file->output_busy = true;
}

static void
finish_output(ObsStagedFile *file)
{
	if (file->output == NULL)
		return;
	claim_output(file);
	obs_output_finish(file->output);
	file->version->plain_size += file->output->frames.written;
	drop_output(file);
}

/* Starts a version for the current subtransaction: an empty one, or one that goes on. */
static void
push_version(ObsStagedFile *file, bool empty)
{
	finish_output(file);

	Version *version = MemoryContextAllocZero(file->context, sizeof(Version));

	if (empty)
		version->draft = create_draft(file);
	else
		*version = *file->version;
	version->draft->references++;
	version->older = file->version;
	version->owner = GetCurrentSubTransactionId();
	file->version = version;
	if (empty)
		obs_draft_create(&file->target, version->draft->path);
}

static void
remove_version(Version **link)
{
	Version *version = *link;

	*link = version->older;
	release_draft(version->draft);
	pfree(version);
}

/* A rollback goes back past all versions of one subtransaction, so only its newest is of use. */
static void
drop_superseded(ObsStagedFile *file)
{
	Version *newest = file->version;

	while (newest->older != NULL && newest->older->owner == newest->owner)
		remove_version(&newest->older);
}

/* Forgets the file, and removes such drafts as it still has. */
static void
discard(ObsStagedFile *file)
{
	ObsStagedFile **link = &staged_files;

	while (*link != file)
		link = &(*link)->next;
	*link = file->next;
	while (file->version != NULL)
		remove_version(&file->version);
	while (!dlist_is_empty(&file->drafts))
		remove_from_disk(dlist_head_element(Draft, link, &file->drafts));
	MemoryContextDelete(file->context);
}

static ObsStagedFile *
find(const ObsDestination *target)
{
	ObsStagedFile *file = staged_files;

	while (file != NULL && !obs_destination_equal(&file->target, target))
		file = file->next;
	return file;
}

static void
copy_target(ObsStagedFile *file)
{
	MemoryContext caller = MemoryContextSwitchTo(file->output_context);
	ObsFileName name = {.name = file->target.name};
	ObsFile *source = obs_file_open(&name);
	uint8 *buffer = palloc(COPY_SIZE);
	size_t size;

	while ((size = obs_file_read(source, file->version->size, buffer, COPY_SIZE)) > 0)
		write_draft(file, buffer, size);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(file->output_context);
}

static ObsStagedFile *
open_file(const char *name, bool keep, bool is_private)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw staged file", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	ObsStagedFile *file = palloc0(sizeof(ObsStagedFile));

	if (!obs_destination_resolve(&file->target, name))
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not open file \"%s\" for writing: %m", name)));
	MemoryContextSwitchTo(caller);

	ObsStagedFile *known = find(&file->target);

	if (known != NULL && (is_private || known->is_private))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_IN_USE),
						errmsg("file \"%s\" is already being written by this transaction", name),
						errhint("Run the COPY TO in a transaction of its own.")));
	if (known != NULL)
	{
		MemoryContextDelete(context);
		return known;
	}

	obs_destination_lock(&file->target);
	file->context = context;
	file->output_context = AllocSetContextCreate(context, "obs_fdw output", ALLOCSET_SMALL_SIZES);
	file->kept = keep;
	dlist_init(&file->drafts);
	file->is_private = is_private;
	MemoryContextSetParent(context, TopTransactionContext);
	file->next = staged_files;
	staged_files = file;

	push_version(file, true);
	if (keep && file->target.exists)
		copy_target(file);
	return file;
}

ObsStagedFile *
obs_staged_open(const char *name, bool keep)
{
	return open_file(name, keep, false);
}

ObsStagedFile *
obs_staged_open_private(const char *name)
{
	return open_file(name, false, true);
}

void
obs_staged_clear(ObsStagedFile *file)
{
	finish_output(file);
	if (file->version->size > 0)
		push_version(file, true);
	drop_superseded(file);
}

static inline ObsOutput *
begin_write(ObsStagedFile *file, const ObsOutputFormat *format)
{
	if (unlikely(file->version->owner != GetCurrentSubTransactionId()))
		push_version(file, false);
	if (unlikely(file->output_format != format))
	{
		finish_output(file);

		MemoryContext caller = MemoryContextSwitchTo(file->output_context);

		file->output = obs_output_create(format, write_draft, file);
		file->output_format = format;
		MemoryContextSwitchTo(caller);
	}
	claim_output(file);
	return file->output;
}

ObsFramePosition
obs_staged_record(ObsStagedFile *file, const ObsOutputFormat *format, const uint8 *record,
				  int length)
{
	int64 offset = obs_output_record(begin_write(file, format), record, length);

	file->output_busy = false;
	return (ObsFramePosition){file->version->plain_size + offset, file->version->records++, 0};
}

void
obs_staged_set_contents(ObsStagedFile *file, int64 records, int64 bytes)
{
	if (file->version->owner != GetCurrentSubTransactionId())
		push_version(file, false);
	finish_output(file);
	file->version->records = records;
	file->version->plain_size = bytes;
}

void
obs_staged_bytes(ObsStagedFile *file, const ObsOutputFormat *format, const uint8 *bytes,
				 size_t size)
{
	obs_output_bytes(begin_write(file, format), bytes, size);
	file->output_busy = false;
}

void
obs_staged_finish(ObsStagedFile *file, const ObsOutputFormat *format)
{
	if (file->version->size == 0)
		obs_staged_bytes(file, format, (const uint8 *) "", 0);
	finish_output(file);
	if (file->version->owner == GetCurrentSubTransactionId())
		file->version->format = *format;
}

bool
obs_staged_continues(const ObsStagedFile *file, ObsOutputFormat *format)
{
	const ObsOutputFormat *last = &file->version->format;
	const ObsFraming *a = &last->framing;
	const ObsFraming *b = &format->framing;

	if (last->compression != format->compression || a->format != b->format ||
		((a->format == OBS_FIXED || a->format == OBS_COMPUTED) &&
		 a->record_length != b->record_length) ||
		(a->format == OBS_LINES && (a->ebcdic != b->ebcdic || a->line_ending != b->line_ending)) ||
		a->little_endian != b->little_endian || a->includes_self != b->includes_self)
		return false;
	format->line_end = last->line_end;
	return true;
}

/* All that can be expected to fail, done while the target is still as it was. */
static void
seal(ObsStagedFile *file)
{
	finish_output(file);
	obs_draft_seal(&file->target, file->version->draft->path, file->version->size);
}

void
obs_staged_publish(ObsStagedFile *file)
{
	seal(file);
	CHECK_FOR_INTERRUPTS();
	obs_draft_publish(&file->target, file->version->draft->path);
	obs_destination_unlock(&file->target);
	discard(file);
}

static void
publish_all(void)
{
	ObsStagedFile *file;

	for (file = staged_files; file != NULL; file = file->next)
		seal(file);
	for (file = staged_files; file != NULL; file = file->next)
		if (file->kept)
			obs_destination_check_unchanged(&file->target);
	CHECK_FOR_INTERRUPTS();

	/*
	 * Core does these only after us. They can fail, and a client that then tried again would add
	 * its rows twice. Doing them a second time is harmless.
	 */
	PreCommit_on_commit_actions();
	PreCommit_CheckForSerializationFailure();

	while (staged_files != NULL)
	{
		obs_draft_publish(&staged_files->target, staged_files->version->draft->path);
		discard(staged_files);
	}
}

static void
on_transaction_event(XactEvent event, void *arg)
{
	if (staged_files == NULL)
		return;
	if (event == XACT_EVENT_PRE_COMMIT)
		publish_all();
	else if (event == XACT_EVENT_PRE_PREPARE)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot PREPARE a transaction that has written file \"%s\"",
							   staged_files->target.name)));
	else
		while (staged_files != NULL)
			discard(staged_files);
}

static void
roll_back(ObsStagedFile *file, SubTransactionId aborted)
{
	while (file->version != NULL && file->version->owner == aborted)
	{
		drop_output(file);
		remove_version(&file->version);
	}
	if (file->version == NULL)
		discard(file);
}

static void
hand_to_parent(ObsStagedFile *file, SubTransactionId committed, SubTransactionId parent)
{
	Version *newest = file->version;

	if (newest == NULL)
		return;
	for (Version *each = newest; each != NULL && each->owner == committed; each = each->older)
		each->owner = parent;

	drop_superseded(file);
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *arg)
{
	ObsStagedFile *next;

	for (ObsStagedFile *file = staged_files; file != NULL; file = next)
	{
		next = file->next;
		if (event == SUBXACT_EVENT_ABORT_SUB)
			roll_back(file, own);
		else if (event == SUBXACT_EVENT_COMMIT_SUB)
			hand_to_parent(file, own, parent);
	}
}

static void
show_own_writes(ObsFileName *name)
{
	ObsDestination target;

	if ((staged_files == NULL && !IsParallelWorker()) ||
		!obs_destination_resolve(&target, name->name))
		return;
	if (IsParallelWorker() && obs_destination_locked_by_leader(&target))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_TRANSACTION_STATE),
			 errmsg(
				 "a parallel worker cannot read what this transaction has written to file \"%s\"",
				 name->name),
			 errhint("Mark the function that reads the table PARALLEL RESTRICTED.")));

	ObsStagedFile *file = find(&target);

	if (file == NULL || file->is_private)
		return;
	finish_output(file);
	hold_draft(file->version->draft);
	name->staged_path = pstrdup(file->version->draft->path);
	name->staged_size = file->version->size;
}

void
obs_staged_init(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
	obs_staged_file_hook = show_own_writes;
}
