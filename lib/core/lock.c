#include "core/lock.h"

#include <pthread.h>

static pthread_mutex_t locks[ANC_LOCKS] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

void anc_lock(anc_lock_name lock)
{
    pthread_mutex_lock(&locks[lock]);
}

void anc_unlock(anc_lock_name lock)
{
    pthread_mutex_unlock(&locks[lock]);
}

static void lock_all(void)
{
    for (anc_lock_name lock = 0; lock < ANC_LOCKS; lock++)
        anc_lock(lock);
}

static void unlock_all(void)
{
    for (anc_lock_name lock = 0; lock < ANC_LOCKS; lock++)
        anc_unlock(lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock_all, unlock_all, unlock_all);
}
