/*
 * find_framing.c
 *		The framing of an OSB file whose cards do not give it.
 *
 * The transfer decides whether descriptors survive, so only the data can say. Its records all have
 * the cards' length, which tells the framings apart even in a file of one record.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/detect/content.h"
#include "core/detect/descriptors.h"
#include "core/detect/framing.h"
#include "core/detect/guess.h"
#include "pg/import/find_framing.h"
#include "pg/import/layout_file.h"
#include "pg/storage/decompress.h"
#include "pg/storage/file.h"
#include "pg/storage/stream.h"

typedef enum Finding
{
	NO_RECORDS,
	NOTHING_FITS,
	FITS,
} Finding;

/* The start of the file's data, decompressed. It is empty if the file has none. */
static ObsSample
take_sample(ObsFile *file, const ObsOptions *options, const ObsFraming *framing)
{
	ObsStream stream = obs_stream_of_file(file, file->version.size > 0 ? options->compression
																	   : OBS_COMPRESSION_NONE);
	ObsFramer framer;
	ObsSample sample;

	(void) obs_stream_start(&stream, framing, &framer, &sample);
	return sample;
}

/* Changes "framing" to one that fits the sample, and returns false if there is none. */
static bool
fit(const ObsSample *sample, ObsFraming *framing)
{
	int length = framing->record_length;
	int64 total = obs_sample_total(sample);

	for (int form = 0; form < OBS_CHAIN_FORMS; form++)
	{
		ObsFraming tried = obs_chain_form(form);
		ObsChain chain;

		obs_chain_follow(sample, &tried, &chain);
		if (chain.end == OBS_CHAIN_SOUND && chain.records > 0 && chain.shortest == length &&
			chain.framing.record_length == length)
		{
			*framing = tried;
			return true;
		}
	}
	if (obs_sniff_descriptors(sample, framing))
		return true;
	if (obs_sniff_packing(sample) != NULL)
		return false;
	if (obs_sniff_record_ends(sample, length + 1) == 1 ||
		obs_sniff_record_ends(sample, length + 2) == 2)
	{
		framing->format = OBS_LINES;
		return true;
	}
	return total < 0 || total % length == 0;
}

/* Finds one file's framing, in a memory context that ends with the call and closes the file. */
static Finding
examine(const ObsDefinition *definition, const ObsFileName *name, ObsFraming *framing,
		char advice[OBS_ADVICE_SIZE])
{
	const ObsOptions *options = &definition->request->options;
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "obs_fdw sample", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	*framing = (ObsFraming){.format = OBS_FIXED,
							.record_length = options->record_length != OBS_UNSET
												 ? options->record_length
												 : definition->table->record_length,
							.includes_self = true,
							.header_bytes = options->header_bytes,
							.trailer_bytes = options->trailer_bytes};

	ObsSample sample = take_sample(obs_file_open(name), options, framing);
	Finding finding = sample.length == 0 ? NO_RECORDS : fit(&sample, framing) ? FITS : NOTHING_FITS;

	if (finding == NOTHING_FITS)
		obs_sniff_advice(&sample, framing, advice);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return finding;
}

static void
add_framing_options(ObsDefinition *definition, const ObsFraming *framing)
{
	static const char *const names[] = {
		[OBS_FIXED] = "fixed", [OBS_RDW] = "rdw", [OBS_BDW] = "bdw", [OBS_LINES] = "lines"};
	const ObsOptions *options = &definition->request->options;

	obs_import_add_option(&definition->options, "record_format", names[framing->format]);
	if (framing->format != OBS_RDW && framing->format != OBS_BDW)
		return;
	if (framing->little_endian != (bool) options->rdw_little_endian &&
		!obs_option_given(options, "rdw_byte_order"))
		obs_import_add_option(&definition->options, "rdw_byte_order",
							  framing->little_endian ? "little" : "big");
	if (framing->includes_self != (bool) options->rdw_includes_self &&
		!obs_option_given(options, "rdw_includes_self"))
		obs_import_add_option(&definition->options, "rdw_includes_self",
							  framing->includes_self ? "true" : "false");
}

/* With no record_format, a scan takes records as fixed, and refuses a file that plainly is not. */
static void
leave_open(ObsDefinition *definition, const char *why)
{
	obs_definition_tell(
		definition, WARNING, 0,
		psprintf("The cards do not give the framing, so records are taken as fixed. %s", why));
}

void
obs_definition_find_framing(ObsDefinition *definition, const char *filename)
{
	const char *first = NULL;
	ObsFraming found = {0};
	ListCell *cell;

	if (filename == NULL || definition->path == NULL)
	{
		if (definition->table->framing == OBS_IMPORT_VARIABLE)
			leave_open(definition, "Set record_format if the file has kept its RDWs or BDWs.");
		return;
	}
	foreach(cell, obs_file_expand(filename, true))
	{
		const ObsFileName *name = lfirst(cell);
		char advice[OBS_ADVICE_SIZE] = "";
		ObsFraming framing;

		if (obs_import_check_file(name->name) != NULL)
			continue;

		Finding finding = examine(definition, name, &framing, advice);

		if (finding == NOTHING_FITS)
		{
			leave_open(definition,
					   psprintf("Records of %d bytes do not fit \"%s\".%s%s", framing.record_length,
								obs_definition_path_text(name->name), *advice ? " " : "", advice));
			return;
		}
		if (finding == FITS && first == NULL)
		{
			first = name->name;
			found = framing;
		}
		else if (finding == FITS &&
				 (framing.format != found.format || framing.little_endian != found.little_endian ||
				  framing.includes_self != found.includes_self))
			obs_definition_fail(
				definition, 0,
				psprintf("\"%s\" and \"%s\" are framed differently. Give each a table.",
						 obs_definition_path_text(first), obs_definition_path_text(name->name)));
	}
	if (first != NULL)
		add_framing_options(definition, &found);
	else
		leave_open(definition, psprintf("\"%s\" is missing, unreadable or empty.", filename));
}
