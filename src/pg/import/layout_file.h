/*
 * layout_file.h
 *		Runs a kind's parser on a layout, with the server's memory and the files beside the layout.
 *
 * Nothing here checks a role. The tables are made in the current memory context, and what is wrong
 * with a layout becomes a table's problem, not an error.
 */
#ifndef OBS_IMPORT_LAYOUT_FILE_H
#define OBS_IMPORT_LAYOUT_FILE_H

#include "pg/import/request.h"

/* Remembers the listings of folders, since most layouts draw in the same few sources. */
typedef struct ObsImportFolder ObsImportFolder;

extern ObsImportFolder *obs_import_folder_create(const ObsImportRequest *request);

/* Why the file cannot be opened, as a phrase; NULL if it should open. */
extern const char *obs_import_check_file(const char *path);

extern ObsImportTable *obs_import_parse_file(const ObsImportRequest *request,
											 ObsImportFolder *folder, const char *path);

/* "layout" is in the database's encoding. No file is opened. */
extern ObsImportTable *obs_import_parse_text(const ObsImportRequest *request, const char *layout);

#endif
