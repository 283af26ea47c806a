/*
 * charset.h
 *		The session's open CCSIDs, and text from them in the database's encoding.
 */
#ifndef OBS_LAYOUT_CHARSET_H
#define OBS_LAYOUT_CHARSET_H

#include "codec/text.h"

/* As obs_charset_open, but kept for the session. An unknown CCSID is an error. */
extern const ObsCharset *obs_charset_get(int ccsid, bool little_endian, bool graphic);

/* As obs_text_decode, into a new terminated string in the database's encoding. */
extern ObsStatus obs_charset_to_server(const ObsCharset *charset, const uint8 *bytes, int length,
									   bool replace, char **text, int *text_length);

#endif
