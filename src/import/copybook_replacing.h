/*
 * The REPLACING phrase of COPY, where each operand is one word or a part of one.
 */
#ifndef OBS_IMPORT_COPYBOOK_REPLACING_H
#define OBS_IMPORT_COPYBOOK_REPLACING_H

#include "import/copybook_tokens.h"

typedef struct ObsCobolReplacing ObsCobolReplacing;

/* Reads from the token after REPLACING up to the period. */
extern const ObsCobolReplacing *obs_cobol_replacing_read(ObsImport *import,
														 ObsCobolScanner *scanner);

/* Changes a word's text, perhaps to nothing. */
extern bool obs_cobol_replace(ObsImport *import, const ObsCobolReplacing *replacing,
							  ObsCobolToken *word);

#endif
