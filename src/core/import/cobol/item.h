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

/* Db2 gives a VARCHAR as a count and a text at this level. */
#define OBS_VARCHAR_LEVEL 49

typedef struct ObsCobolSign
{
	bool stated;
	bool leading;
	bool separate;
} ObsCobolSign;

/* A value of a level-88 entry, or a range of them. */
typedef struct ObsCobolValue
{
	struct ObsCobolValue *next;
	ObsCobolToken token;
	bool repeated;	 /* ALL stands before it */
	bool ends_range; /* THRU does */
} ObsCobolValue;

typedef struct ObsCobolCondition
{
	struct ObsCobolCondition *next;
	const char *name;
	ObsCobolValue *values; /* NULL if they are joined with "&" */
} ObsCobolCondition;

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
	int byte_length;			   /* of BYTE-LENGTH; 0 without it */
	bool shows_other_point;		   /* its picture or VALUE is written for the other decimal point */
	ObsCobolCondition *conditions; /* the level-88 entries that follow it, last first */

	/* What the entry or a group around it says */
	ObsCobolUsage usage;
	ObsCobolSign sign;
	bool synchronized;

	int offset;
	int size;				/* of one occurrence, with its slack bytes */
	ObsImportField storage; /* of an elementary item: how its bytes are read */
	int boundary;			/* of an elementary item: what SYNC aligns it to */
	bool wanted;			/* it, or an item in it, is named by the option "redefines" */
	bool is_type;			/* it is the branch of one of the record types */

	/* For the table that is being made */
	bool leads_to_type;		 /* it is the table's record type, or a group around that */
	bool taken;				 /* it is a branch to import, if its parent is */
	ObsImportField *column;	 /* NULL if it has no field of its own */
	ObsImportRepeat *repeat; /* of an item with OCCURS that is imported */
} ObsCobolItem;

typedef struct ObsCopybook
{
	ObsImport *import;
	ObsCobolItem root;
	ObsNameIndex names; /* the last item of each name */
	ObsPictureDialect dialect;
	bool warned_of_long_binary;
} ObsCopybook;

/* The item after this one in the order of the source, within "group"; NULL after the last. */
static inline ObsCobolItem *
obs_cobol_following(const ObsCobolItem *item, const ObsCobolItem *group)
{
	if (item->children != NULL)
		return item->children;
	while (item != group && item->next == NULL)
		item = item->parent;
	return item != group ? item->next : NULL;
}

/* The sibling whose bytes come after this item's, or NULL. */
static inline ObsCobolItem *
obs_cobol_next_in_record(const ObsCobolItem *item)
{
	ObsCobolItem *next = item->next;

	while (next != NULL && next->original == item->original)
		next = next->next;
	return next;
}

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

/* The same for levels 66, 78 and 88, which describe no bytes. The last is its own condition. */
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

/* branches.c: the last item that an option's name stands for, or NULL. Its namesakes do too. */
extern ObsCobolItem *obs_copybook_find(ObsCopybook *book, ObsSlice name);

/* The name by which an item can be asked for; NULL if all of it is FILLER. */
extern const char *obs_cobol_first_name(const ObsCobolItem *group);

/* Marks what the option redefines names, and gives the item of each record type. */
extern bool obs_copybook_mark(ObsCopybook *book, ObsCobolItem **types);

/* Sets "taken" for one table, and warns of the branches left out. "type" may be NULL. */
extern void obs_copybook_choose(ObsCopybook *book, ObsCobolItem *type);

/*
 * groups.c: a group as one field, with its offset. If a count in or before the group gives the
 * field's length, *measured is the item that varies or is counted; otherwise it is NULL.
 */
extern bool obs_copybook_join(ObsCopybook *book, const ObsCobolItem *group, ObsImportField *field,
							  ObsCobolItem **measured);

/* conditions.c: gives the current table its type_field and conditions. */
extern bool obs_copybook_find_type_field(ObsCopybook *book);

/* counts.c: refuses a DEPENDING ON that would leave a later field's place unknown. */
extern bool obs_copybook_check_varying(ObsCopybook *book, const ObsCobolItem *table);

/* Once all fields are there, gives each varying repeat its counter, which may be a hidden field. */
extern bool obs_copybook_link_counts(ObsCopybook *book);

/* The field of a count, which is added as a hidden one if the count is part of a joined group. */
extern const ObsImportField *obs_copybook_count_field(ObsCopybook *book, ObsCobolItem *count);

/* The innermost repeat that holds the item, which may be its own; or NULL. */
extern const ObsImportRepeat *obs_cobol_repeat_of(const ObsCobolItem *item);

/* idioms.c: once items have their columns, sets length_from and warns of doubts. */
extern void obs_copybook_apply_idioms(ObsCopybook *book);

#endif
