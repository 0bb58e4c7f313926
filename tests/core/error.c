#include "support/check.h"

#include <pthread.h>

static void *fail_elsewhere(void *started_empty)
{
    *(bool *)started_empty = *anc_last_error() == '\0';
    anc_set_error(ANC_ERR_IO, "theirs");
    return NULL;
}

Test(error, each_thread_has_its_own_message)
{
    pthread_t thread;
    bool started_empty = false;
    cr_assert(anc_set_error(ANC_ERR_CALLBACK, "ours") == ANC_ERR_CALLBACK);
    cr_assert(pthread_create(&thread, NULL, fail_elsewhere, &started_empty) == 0 &&
              pthread_join(thread, NULL) == 0);
    cr_assert(started_empty);
    cr_assert_str_eq(anc_last_error(), "ours");
}

Test(error, a_message_is_taken_literally_and_may_be_the_last_one_or_its_end)
{
    anc_set_error(ANC_ERR_IO, "100%s %n sure");
    anc_set_error(ANC_ERR_IO, anc_last_error());
    cr_assert_str_eq(anc_last_error(), "100%s %n sure");
    anc_set_error(ANC_ERR_IO, anc_last_error() + 3);
    cr_assert_str_eq(anc_last_error(), "%s %n sure");
}

Test(error, a_long_message_is_cut_short)
{
    char message[5000] = {0};
    memset(message, 'x', sizeof message - 1);
    anc_set_error(ANC_ERR_IO, message);
    const size_t length = strlen(anc_last_error());
    cr_assert(length > 500 && length < sizeof message - 1 &&
              strspn(anc_last_error(), "x") == length);
}
