/*
 * A copybook as a tree of data items, and the steps that build and complete
 * it. A false or NULL result means that the table has its problem. The tree
 * is at most 50 deep, since each item's level is above its parent's.
 */
#ifndef OBS_COBOL_ITEM_H
#define OBS_COBOL_ITEM_H

#include "core/import/cobol/picture.h"
#include "core/import/cobol/stream.h"
#include "core/import/cobol/words.h"
#include "core/import/name_index.h"

typedef struct ObsCobolSign
{
	bool stated;
	bool leading;
	bool separate;
} ObsCobolSign;

typedef struct ObsCobolItem
{
	struct ObsCobolItem *parent; /* NULL only for the root, whose children are the records */
	struct ObsCobolItem *children;
	struct ObsCobolItem *last_child;
	struct ObsCobolItem *next;
	struct ObsCobolItem *original; /* the first of the siblings that share its bytes, or itself */
	struct ObsCobolItem *namesake; /* the previous item of the same name */

	/* What the entry says */
	ObsImportPlace place;
	int level;
	const char *name; /* NULL for FILLER */
	ObsSlice redefines;
	ObsSlice picture_text;
	ObsPicture picture;
	int occurs;						  /* the maximum; 0 if it is no table */
	const ObsImportGroup *counted_by; /* the name after DEPENDING ON, and its qualifiers */
	bool blank_when_zero;
	int byte_length;		/* of BYTE-LENGTH; 0 without it */
	bool shows_other_point; /* its picture or VALUE is written for the other decimal point */
	bool has_conditions;	/* level-88 entries follow it */

	/* What the entry or a group around it says */
	ObsCobolUsage usage;
	ObsCobolSign sign;
	bool synchronized;

	int offset;
	int size;				/* of one occurrence, with its slack bytes */
	bool wanted;			/* it, or an item in it, is named by the option "redefines" */
	bool taken;				/* it is a branch to import, if its parent is */
	ObsImportField storage; /* of an elementary item: how its bytes are read */
	int boundary;			/* of an elementary item: what SYNC aligns it to */
	ObsImportField *column; /* NULL if it is not imported, or is a group */
} ObsCobolItem;

typedef struct ObsCopybook
{
	ObsImport *import;
	ObsCobolItem root;
	ObsNameIndex names; /* the last item of each name */
	ObsPictureDialect dialect;
	bool warned_of_long_binary;
} ObsCopybook;

/* The two arguments of a "%.*s" that names an item in a message. */
#define OBS_ITEM_NAME(item) OBS_QUOTED(obs_slice((item)->name != NULL ? (item)->name : "FILLER"))

/* Each takes a format that starts with the "%.*s" for the item's name. */
#define OBS_ITEM_FAIL(book, item, format, ...)                                                     \
	OBS_IMPORT_FAIL((book)->import, (item)->place, format, OBS_ITEM_NAME(item), ##__VA_ARGS__)
#define OBS_ITEM_WARN(book, item, format, ...)                                                     \
	obs_import_warn((book)->import, (item)->place, format, OBS_ITEM_NAME(item), ##__VA_ARGS__)

/* clauses.c: reads an entry from after its level number to its period. */
extern bool obs_cobol_read_entry(ObsCobolStream *stream, const ObsPictureDialect *dialect,
								 ObsCobolItem *item);

/* The same for levels 66, 78 and 88, which describe no bytes of their own. */
extern bool obs_cobol_read_alias(ObsCobolStream *stream, ObsCobolItem *item);

/* program.c: does a part of a program other than its data entries start at the token? */
extern bool obs_cobol_at_program_text(const ObsCobolStream *stream);

/* Passes over that part, and takes from it what changes the meaning of pictures. */
extern bool obs_cobol_read_program_text(ObsCopybook *book, ObsCobolStream *stream);

/* entries.c: builds the tree. */
extern bool obs_copybook_read(ObsCopybook *book, ObsSlice text);

/* storage.c: sets an elementary item's storage and boundary. */
extern bool obs_copybook_describe(ObsCopybook *book, ObsCobolItem *item);

/* offsets.c: describes every item, and sets its offset and size. */
extern bool obs_copybook_lay_out(ObsCopybook *book);

/* branches.c: sets "taken", and warns of the branches left out. */
extern bool obs_copybook_choose(ObsCopybook *book);

/* idioms.c: once items have their columns, sets length_from and warns of doubts. */
extern void obs_copybook_apply_idioms(ObsCopybook *book);

#endif
