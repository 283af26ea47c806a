/*
 * lineage.h
 *		Follows a file's records in order, to know each one's parent under every from_record rule.
 *
 * A parent can lie any distance back, so at the end of each batch the current ones are copied.
 * Those copies are the whole state. A parallel scan hands them on with each stretch, and so its
 * rows have the same parents as a serial scan's.
 */
#ifndef OBS_INPUT_LINEAGE_H
#define OBS_INPUT_LINEAGE_H

#include "pg/record/record.h"

typedef struct ObsLineage ObsLineage;

/* It lives in the current memory context, and is as at the start of a file. */
extern ObsLineage *obs_lineage_create(const ObsLayout *layout, const char *file_name);

/*
 * Takes the next batch of the file. Returns the parents of each record in turn, one for each rule,
 * which are valid for as long as the batch is.
 */
extern const ObsRecord *const *obs_lineage_follow(ObsLineage *lineage, const ObsFrames *frames);

/* The state has no pointers, and so many bytes. It is all zero at the start of a file. */
extern Size obs_lineage_state_size(const ObsLayout *layout);
extern void obs_lineage_save(const ObsLineage *lineage, void *state);

/* "state" may be NULL for the start of a file. */
extern void obs_lineage_restore(ObsLineage *lineage, const void *state);

#endif
