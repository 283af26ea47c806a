#include "import/copybook_replacing.h"

#include <string.h>

#define MAX_PAIRS 32
#define LONGEST_WORD 255

typedef struct Pair
{
	ObsSlice from;
	ObsSlice to;
	bool leading;
	bool trailing;
} Pair;

struct ObsCobolReplacing
{
	int count;
	Pair pairs[MAX_PAIRS];
};

static bool
read_operand(ObsImport *import, ObsCobolScanner *scanner, bool may_be_empty, ObsSlice *operand)
{
	ObsCobolToken token = scanner->token;
	ObsCobolScanner inner = {.rest = token.text};

	obs_cobol_scan(scanner);
	obs_cobol_scan(&inner);
	*operand = inner.token.text;

	bool fits = inner.token.kind == OBS_TOKEN_WORD ||
				(inner.token.kind == OBS_TOKEN_END && token.kind != OBS_TOKEN_END && may_be_empty);

	obs_cobol_scan(&inner);
	return (fits && inner.token.kind == OBS_TOKEN_END) ||
		   OBS_IMPORT_FAIL(import, token.place,
						   "REPLACING can only change one word, or a part of one, to another. Put "
						   "the member's changed text in place of the COPY.");
}

static bool
read_pair(ObsImport *import, ObsCobolScanner *scanner, Pair *pair)
{
	pair->leading = obs_cobol_token_in(&scanner->token, "LEADING");
	pair->trailing = obs_cobol_token_in(&scanner->token, "TRAILING");
	if (pair->leading || pair->trailing)
		obs_cobol_scan(scanner);
	if (!read_operand(import, scanner, false, &pair->from))
		return false;
	if (!obs_cobol_token_in(&scanner->token, "BY"))
		return OBS_IMPORT_FAIL(import, scanner->token.place,
							   "BY must follow \"%.*s\", or a period come before it.",
							   OBS_QUOTED(pair->from));
	obs_cobol_scan(scanner);
	return read_operand(import, scanner, true, &pair->to);
}

const ObsCobolReplacing *
obs_cobol_replacing_read(ObsImport *import, ObsCobolScanner *scanner)
{
	ObsCobolReplacing *replacing = OBS_IMPORT_NEW(import, ObsCobolReplacing);

	while (replacing->count < MAX_PAIRS)
	{
		if (!read_pair(import, scanner, &replacing->pairs[replacing->count++]))
			return NULL;
		if (scanner->token.kind == OBS_TOKEN_PERIOD)
			return replacing;
	}
	obs_import_problem(import, scanner->token.place,
					   "REPLACING has more than %d pairs. Put the member's changed text in place "
					   "of the COPY.",
					   MAX_PAIRS);
	return NULL;
}

/* To COPY, colons and parentheses part words: that is how :TAG:-NAME gets its prefix. */
static bool
is_boundary(ObsSlice word, size_t at)
{
	return at == 0 || at == word.length || strchr(":()", word.text[at - 1]) != NULL ||
		   strchr(":()", word.text[at]) != NULL;
}

static const Pair *
find_pair(const ObsCobolReplacing *replacing, ObsSlice word, size_t at)
{
	for (const Pair *pair = replacing->pairs; pair < replacing->pairs + replacing->count; pair++)
		if (pair->from.length <= word.length - at &&
			obs_slice_same(pair->from, (ObsSlice){word.text + at, pair->from.length}) &&
			(pair->trailing || is_boundary(word, at)) &&
			(pair->leading || is_boundary(word, at + pair->from.length)))
			return pair;
	return NULL;
}

bool
obs_cobol_replace(ObsImport *import, const ObsCobolReplacing *replacing, ObsCobolToken *word)
{
	char buffer[LONGEST_WORD];
	size_t length = 0;
	bool changed = false;

	for (size_t at = 0; at < word->text.length;)
	{
		const Pair *pair = find_pair(replacing, word->text, at);
		ObsSlice piece = pair != NULL ? pair->to : (ObsSlice){word->text.text + at, 1};

		if (piece.length > LONGEST_WORD - length || at > LONGEST_WORD)
			return OBS_IMPORT_FAIL(import, word->place,
								   "\"%.*s\" is longer than %d bytes under REPLACING.",
								   OBS_QUOTED(word->text), LONGEST_WORD);
		memcpy(buffer + length, piece.text, piece.length);
		length += piece.length;
		at += pair != NULL ? pair->from.length : 1;
		changed |= pair != NULL;
	}
	if (!changed)
		return true;
	import->text_loaded += length;
	if (import->text_loaded > OBS_IMPORT_MAX_TEXT)
		return OBS_IMPORT_FAIL(
			import, word->place,
			"REPLACING makes the layout larger than 16 MiB. Import it in parts.");
	word->text = (ObsSlice){obs_import_copy(import, (ObsSlice){buffer, length}), length};
	return true;
}
