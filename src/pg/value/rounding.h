/*
 * rounding.h
 *		Whether a type's input function rounds or cuts a text that it accepts.
 */
#ifndef OBS_VALUE_ROUNDING_H
#define OBS_VALUE_ROUNDING_H

#include "core/codec/status.h"

/* False if no text can be rounded or cut by this type, as far as can be known. */
extern bool obs_input_can_round(Oid typid, int32 typmod);

/* OBS_WOULD_ROUND, OBS_TOO_LONG or OBS_OK, for a text that the input function has accepted. */
extern ObsStatus obs_input_rounding(Oid typid, int32 typmod, const char *text);

#endif
