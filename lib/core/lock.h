/* The locks around what a dependency keeps in globals. fork() waits for them, so that a child never
 * inherits one that is held. */
#ifndef ANC_CORE_LOCK_H
#define ANC_CORE_LOCK_H

typedef enum { ANC_LOCK_PLANNER, ANC_LOCK_SOUND_FILES, ANC_LOCKS } anc_lock_name;

void anc_lock(anc_lock_name lock);
void anc_unlock(anc_lock_name lock);

#endif
