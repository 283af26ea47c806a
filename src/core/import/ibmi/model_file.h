/*
 * model_file.h
 *		IBM's model files for audit entries, such as QASYAFJ5, which begin with a journal's header.
 */
#ifndef OBS_IMPORT_MODEL_FILE_H
#define OBS_IMPORT_MODEL_FILE_H

#include "core/import/parser.h"

/* Leaves each such table with the fields of the entry's data alone. "type" is the outfile's. */
extern void obs_import_drop_model_headers(ObsImport *import, int type);

#endif
