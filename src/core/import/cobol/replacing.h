/*
 * The REPLACING phrase of COPY and the REPLACE statement, which both list pairs
 * of a text to find and a text to put in its place.
 */
#ifndef OBS_COBOL_REPLACING_H
#define OBS_COBOL_REPLACING_H

#include "core/import/cobol/tokens.h"

typedef struct ObsCobolReplacing ObsCobolReplacing;

/*
 * Reads pairs from the scanner's token up to the period. They are tried before
 * those of "earlier", which is NULL except for REPLACE ALSO.
 */
extern const ObsCobolReplacing *obs_cobol_replacing_read(ObsImport *import,
														 ObsCobolScanner *scanner,
														 const ObsCobolReplacing *earlier);

/* The pairs of the import option, which has the form "old=new;...". NULL after a problem. */
extern const ObsCobolReplacing *obs_cobol_replacing_parse(ObsImport *import, const char *option);

/* What is left after REPLACE LAST OFF; perhaps NULL. */
extern const ObsCobolReplacing *obs_cobol_replacing_earlier(const ObsCobolReplacing *replacing);

/* Changes program text that begins at "place", keeping its line ends. "replacing" may be NULL. */
extern bool obs_cobol_replace(ObsImport *import, const ObsCobolReplacing *replacing,
							  ObsImportPlace place, ObsSlice *text);

#endif
