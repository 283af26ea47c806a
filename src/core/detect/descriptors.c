/*
 * descriptors.c
 *		Whether a file begins with RDWs or BDWs.
 *
 * A small binary integer looks just like a descriptor, and a plain verdict refuses a fixed file,
 * so a chain counts only as far as the rest of the file makes it surprising.
 */
#include "core/detect/descriptors.h"

#define SEGMENT_FIRST 1
#define SEGMENT_MIDDLE 3

/* A shorter chain than this must be flawless, and is viewed with more suspicion. */
#define MANY_RECORDS 16

typedef struct Walk
{
	const ObsSample *sample;
	ObsChain *chain;
	size_t offset;
	int joined;		/* bytes so far of a spanned record, or -1 outside one */
	int segments;	/* all RDWs */
	int empty;		/* those that are just four zero bytes */
	size_t divisor; /* of every distance from one RDW to the next */
} Walk;

/* The bytes from this RDW to the next, or 0 if it is not one. */
static size_t
rdw_span(const ObsFraming *framing, const uint8_t *word, int *segment)
{
	bool little = framing->little_endian;
	size_t length = little ? word[3] << 8 | word[2] : word[0] << 8 | word[1];

	*segment = little ? 0 : word[2];
	if ((little ? word[0] | word[1] : word[3]) != 0 || *segment > SEGMENT_MIDDLE ||
		(!little && framing->includes_self && length > OBS_MAX_BLOCK_LENGTH))
		return 0;
	if (!framing->includes_self)
		length += OBS_DESCRIPTOR_LENGTH;
	return length < OBS_DESCRIPTOR_LENGTH + (*segment != 0) ? 0 : length;
}

static size_t
bdw_span(const ObsFraming *framing, const uint8_t *word)
{
	int segment;

	if (!framing->little_endian && word[0] >= 0x80)
		return (size_t) ((word[0] & 0x7F) << 24 | word[1] << 16 | word[2] << 8 | word[3]) +
			   (framing->includes_self ? 0 : OBS_DESCRIPTOR_LENGTH);

	size_t span = rdw_span(framing, word, &segment);

	return segment == 0 ? span : 0;
}

static size_t
gcd(size_t a, size_t b)
{
	return b == 0 ? a : gcd(b, a % b);
}

/* Steps over one RDW, which must end by "limit". */
static bool
step_record(Walk *walk, size_t limit)
{
	ObsChain *chain = walk->chain;
	int segment;
	size_t span = rdw_span(&chain->framing, walk->sample->data + walk->offset, &segment);

	if (span == 0 || span > limit - walk->offset ||
		(segment > SEGMENT_FIRST) != (walk->joined >= 0))
		return false;

	int length = (walk->joined > 0 ? walk->joined : 0) + (int) span - OBS_DESCRIPTOR_LENGTH;

	chain->end_offset = walk->offset;
	walk->offset += span;
	walk->segments++;
	walk->empty += span == OBS_DESCRIPTOR_LENGTH && !chain->framing.includes_self;
	walk->divisor = gcd(span, walk->divisor);
	walk->joined = segment == SEGMENT_FIRST || segment == SEGMENT_MIDDLE ? length : -1;
	chain->spanned |= segment != 0;
	if (length > chain->framing.record_length)
		chain->framing.record_length = length;
	if (walk->joined < 0 && (chain->records++ == 0 || length < chain->shortest))
		chain->shortest = length;
	return true;
}

static ObsChainEnd
walk_chain(Walk *walk)
{
	const ObsSample *sample = walk->sample;
	ObsChain *chain = walk->chain;
	int64_t total = obs_sample_total(sample);
	size_t limit = chain->framing.format == OBS_BDW ? 0 : SIZE_MAX;

	while (walk->offset + OBS_DESCRIPTOR_LENGTH <= sample->length)
	{
		chain->end_offset = walk->offset;
		if (walk->offset == limit)
		{
			size_t span = bdw_span(&chain->framing, sample->data + walk->offset);

			if (span < 2 * OBS_DESCRIPTOR_LENGTH)
				return OBS_CHAIN_BROKEN;
			limit += span;
			walk->offset += OBS_DESCRIPTOR_LENGTH;
			chain->blocks++;
		}
		else if (!step_record(walk, limit))
			return OBS_CHAIN_BROKEN;
	}

	size_t needed = limit != SIZE_MAX ? limit : walk->offset;

	if (total >= 0 && (int64_t) needed > total)
		return OBS_CHAIN_CUT;
	if (total != (int64_t) sample->length || (walk->offset == sample->length && walk->joined < 0))
		return OBS_CHAIN_SOUND;
	chain->end_offset = walk->offset;
	return OBS_CHAIN_CUT;
}

/*
 * Among the places "step" apart that the chain passes over, the share that hold an RDW with data
 * whose span is a multiple of "unit".
 */
static double
share_of_lookalikes(const Walk *walk, size_t step, size_t unit)
{
	const ObsSample *sample = walk->sample;
	const ObsFraming *framing = &walk->chain->framing;
	size_t next = 0;
	int places = 0;
	int lookalikes = 0;
	int segment;

	for (size_t at = 0; at < walk->offset && at + OBS_DESCRIPTOR_LENGTH <= sample->length;
		 at += step)
	{
		size_t span = rdw_span(framing, sample->data + at, &segment);

		while (next < at)
			next += rdw_span(framing, sample->data + next, &segment);
		if (next != at)
		{
			places++;
			lookalikes += span > OBS_DESCRIPTOR_LENGTH && span % unit == 0;
		}
	}
	return places == 0 ? 0 : (double) lookalikes / places;
}

/*
 * A fixed record that begins with a small integer can pass for an RDW. If each begins with 1, the
 * chain leads 256 bytes at a time from one record's start to another's, for ever; if they are
 * numbered 1, 2, 3, it leaves the sample in a few steps. Such a chain passes over other records,
 * which begin with what looks like an RDW too. Real descriptors have no such look-alikes between
 * them.
 */
static bool
hops_over_fixed_records(const Walk *walk)
{
	int segment;
	size_t first = rdw_span(&walk->chain->framing, walk->sample->data, &segment);
	bool few = walk->segments < MANY_RECORDS;

	for (size_t step = 2; step <= first; step++)
	{
		if (walk->divisor % step == 0 && share_of_lookalikes(walk, step, step) >= 0.5)
			return true;
		if (few && first % step == 0 && walk->offset / step > (size_t) 4 * walk->segments &&
			share_of_lookalikes(walk, step, 1) >= 0.4)
			return true;
	}
	return false;
}

/*
 * True if chance does not explain the chain, given how often the file's other bytes look like an
 * RDW.
 */
static bool
is_plain(const Walk *walk)
{
	const ObsChain *chain = walk->chain;
	bool standard = !chain->framing.little_endian && chain->framing.includes_self;
	bool ends_with_file =
		chain->end == OBS_CHAIN_SOUND && obs_sample_total(walk->sample) == (int64_t) walk->offset;
	int telling = walk->segments - walk->empty;

	if (telling <= 4 * walk->empty)
		return false;
	if (chain->end == OBS_CHAIN_BROKEN && telling < MANY_RECORDS)
		return false;

	/* Records that fill a block exactly are no accident. */
	if (chain->framing.format == OBS_BDW)
		return ends_with_file || (chain->blocks > 1 && telling > 1) || telling >= MANY_RECORDS;

	if (telling < (!ends_with_file ? 3 : standard ? 1 : 2))
		return false;

	double share = share_of_lookalikes(walk, 1, 1);
	double chance = ends_with_file ? 1.0 / 16 : 1;

	for (int i = 0; i < telling && chance > 1e-9; i++)
		chance *= share > 1.0 / 256 ? share : 1.0 / 256;
	return chance < (ends_with_file ? 1e-3 : 1e-6) && !hops_over_fixed_records(walk);
}

void
obs_chain_follow(const ObsSample *sample, const ObsFraming *framing, ObsChain *chain)
{
	Walk walk = {.sample = sample, .chain = chain, .joined = -1};

	*chain = (ObsChain){.framing = *framing};
	chain->framing.record_length = 0;
	chain->end = walk_chain(&walk);
	chain->plain = is_plain(&walk);
}

ObsFraming
obs_chain_form(int index)
{
	return (ObsFraming){.format = index < 4 ? OBS_BDW : OBS_RDW,
						.little_endian = index & 2,
						.includes_self = !(index & 1)};
}

bool
obs_chain_find(const ObsSample *sample, ObsChain *chain)
{
	bool found = false;

	for (int form = 0; form < OBS_CHAIN_FORMS; form++)
	{
		ObsFraming framing = obs_chain_form(form);
		ObsChain tried;

		obs_chain_follow(sample, &framing, &tried);
		if (tried.plain ||
			(!found && tried.end == OBS_CHAIN_SOUND && tried.records > 0 && tried.shortest > 0))
		{
			*chain = tried;
			found = true;
		}
		if (tried.plain)
			break;
	}
	return found;
}

bool
obs_sniff_descriptors(const ObsSample *sample, ObsFraming *framing)
{
	ObsChain chain;

	if (!obs_chain_find(sample, &chain) || !chain.plain)
		return false;
	framing->format = chain.framing.format;
	framing->little_endian = chain.framing.little_endian;
	framing->includes_self = chain.framing.includes_self;
	framing->record_length = chain.framing.record_length;
	return true;
}
