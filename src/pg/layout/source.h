/*
 * source.h
 *		Columns that name a source: facts about the record, and the fields of a journal's header.
 */
#ifndef OBS_LAYOUT_SOURCE_H
#define OBS_LAYOUT_SOURCE_H

#include "pg/layout/field.h"

/*
 * Sets the origin of a field from a source's name. A header field is only a built-in layout, so it
 * gets the options that a user would have had to type. False if there is no such source.
 */
extern bool obs_source_find(ObsField *field, const char *source);

/* Fits a source to field->type. False if it cannot fill that type. */
extern bool obs_source_bind(ObsField *field);

/* The CCSID of a journal's headers, which are EBCDIC whatever the images are. */
extern int obs_header_ccsid(const ObsOptions *options);

/* The option job_date_format, which must be set, as a datetime_format. */
extern const char *obs_job_date_format(const ObsOptions *options);

#endif
