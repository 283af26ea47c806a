/*
 * label.h
 *		A file's name for messages and results. The name's bytes need not be text in any encoding.
 */
#ifndef OBS_STORAGE_LABEL_H
#define OBS_STORAGE_LABEL_H

/* The name as valid text in the database's encoding, with \xNN for other bytes. NULL stays NULL. */
extern const char *obs_file_label(const char *name);

#endif
