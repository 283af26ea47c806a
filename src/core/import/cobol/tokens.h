/*
 * Program text as tokens. Commas and semicolons that only separate are dropped.
 */
#ifndef OBS_COBOL_TOKENS_H
#define OBS_COBOL_TOKENS_H

#include "core/import/parser.h"

typedef enum ObsCobolTokenKind
{
	OBS_TOKEN_END,
	OBS_TOKEN_WORD, /* also a number or a picture */
	OBS_TOKEN_LITERAL,
	OBS_TOKEN_PSEUDO_TEXT, /* what stands between == and == */
	OBS_TOKEN_PERIOD,
} ObsCobolTokenKind;

typedef struct ObsCobolToken
{
	ObsCobolTokenKind kind;
	ObsSlice text;
	ObsImportPlace place;
} ObsCobolToken;

/* Set "rest" and "token.place", then call obs_cobol_scan() for the first token. */
typedef struct ObsCobolScanner
{
	ObsSlice rest;
	int line_ends; /* passed since the token began */
	ObsCobolToken token;
} ObsCobolScanner;

extern void obs_cobol_scan(ObsCobolScanner *scanner);

/* Is the token one of these blank-separated words? */
extern bool obs_cobol_token_in(const ObsCobolToken *token, const char *words);

#endif
