/*
 * syntax.c
 *		The table of syntaxes: how a field can be stored.
 */
#include "postgres.h"

#include "core/codec/float.h"
#include "core/frame/framer.h"
#include "pg/layout/syntax.h"
#include "pg/value/type.h"

#define FILLS(class) (1u << OBS_TYPE_##class)
#define DATETIMES (FILLS(DATE) | FILLS(TIME) | FILLS(TIMESTAMP))
#define AS_NUMBER (FILLS(INTEGER) | FILLS(NUMERIC) | FILLS(FLOAT) | FILLS(TEXT) | DATETIMES)
#define AS_TEXT (FILLS(TEXT) | FILLS(OTHER) | DATETIMES)
#define AS_CHAR (AS_TEXT | AS_NUMBER | FILLS(BOOLEAN))
#define AS_DECFLOAT (FILLS(NUMERIC) | FILLS(TEXT))
#define AS_FLOAT (AS_DECFLOAT | FILLS(FLOAT))
#define AS_BYTES FILLS(BYTEA)
#define ANY OBS_MAX_RECORD_LENGTH

#define SYNTAX(id, name, alias, family, extent, ...)                                               \
	[OBS_SYNTAX_##id] = {OBS_SYNTAX_##id,	  name,		  alias, OBS_FAMILY_##family,              \
						 OBS_EXTENT_##extent, __VA_ARGS__}

/* clang-format off */
const ObsSyntax obs_syntaxes[OBS_SYNTAX_COUNT] = {
	SYNTAX(BINARY,     "B",          "binary", NUMBER, WHOLE,        1, 16,  false, AS_NUMBER,   "lowest", obs_binary_decode),
	SYNTAX(PACKED,     "P",          "packed", NUMBER, WHOLE,        1, 32,  false, AS_NUMBER,   "lowest", obs_packed_decode),
	SYNTAX(FLOAT,      "F",          "float",  FLOAT,  WHOLE,        4, 16,  false, AS_FLOAT,    "0x00",   NULL),
	SYNTAX(CHAR,       "C",          "char",   TEXT,   BLANK_PADDED, 1, ANY, false, AS_CHAR,     "blanks", NULL),
	SYNTAX(V,          "V",          NULL,     TEXT,   ZERO_PADDED,  1, ANY, false, AS_CHAR,     "0x00",   NULL),
	SYNTAX(W,          "W",          NULL,     TEXT,   ZERO_PADDED,  1, ANY, false, AS_TEXT,     "0x00",   NULL),
	SYNTAX(UN,         "UN",         NULL,     TEXT,   ZERO_PADDED,  2, ANY, true,  AS_CHAR,     "0x00",   NULL),
	SYNTAX(RD,         "RD",         NULL,     BYTES,  SELF_COUNT,   5, ANY, false, AS_BYTES,    "0x00",   NULL),
	SYNTAX(ZONED,      "zoned",      NULL,     NUMBER, WHOLE,        1, 64,  false, AS_NUMBER,   NULL,     obs_zoned_decode),
	SYNTAX(BCD,        "bcd",        NULL,     NUMBER, WHOLE,        1, 32,  false, AS_NUMBER,   NULL,     obs_bcd_decode),
	SYNTAX(VARCHAR,    "varchar",    NULL,     TEXT,   BYTE_COUNT,   3, ANY, false, AS_CHAR,     "",       NULL),
	SYNTAX(GRAPHIC,    "graphic",    NULL,     TEXT,   BLANK_PADDED, 2, ANY, true,  AS_TEXT,     "blanks", NULL),
	SYNTAX(VARGRAPHIC, "vargraphic", NULL,     TEXT,   UNIT_COUNT,   4, ANY, true,  AS_TEXT,     "",       NULL),
	SYNTAX(BYTES,      "bytes",      NULL,     BYTES,  WHOLE,        1, ANY, false, AS_BYTES,    NULL,     NULL),
	SYNTAX(VARBYTES,   "varbytes",   NULL,     BYTES,  BYTE_COUNT,   3, ANY, false, AS_BYTES,    "",       NULL),
	SYNTAX(DECFLOAT,   "decfloat",   NULL,     FLOAT,  WHOLE,        8, 16,  false, AS_DECFLOAT, NULL,     obs_decfloat_decode),
};
/* clang-format on */
