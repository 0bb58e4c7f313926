/* Lending a script's handles to a call. */
#include "arguments.h"

#include <string.h>

anc_status bind_open(host_value value, const char *kind, host_box **box)
{
    const char *wanted = kind ? kind : "handle";
    *box = host_kind_of(value) == HOST_BOX ? host_box_of(value) : NULL;
    if (!*box)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "a %s is needed here", wanted);
    if (!(*box)->thing)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "this %s is closed; make a new one", wanted);
    if (kind && strcmp(anc_kind((*box)->thing), kind) != 0)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "a %s is needed here, not a %s", kind,
                         anc_kind((*box)->thing));
    return ANC_OK;
}

static anc_status busy(const host_box *box)
{
    return BIND_FAIL(ANC_ERR_ARGUMENT,
                     "this %s is busy in another call, on another thread or around this callback; "
                     "give each thread a copy",
                     anc_kind(box->thing));
}

static bool never_changes(const void *thing)
{
    const char *kind = anc_kind(thing);
    return strcmp(kind, "plant") == 0 || strcmp(kind, "room") == 0 || strcmp(kind, "sampler") == 0;
}

anc_status bind_join(host_value value, const char *kind, host_box **box)
{
    host_box *found;
    TRY(bind_open(value, kind, &found));
    found->users++;
    *box = found;
    return ANC_OK;
}

anc_status bind_borrow(host_value value, const char *kind, host_box **box)
{
    host_box *found;
    TRY(bind_open(value, kind, &found));
    if (found->users && !never_changes(found->thing))
        return busy(found);
    found->users++;
    found->self = value;
    *box = found;
    return ANC_OK;
}

void bind_give_back(host_box *box)
{
    if (box)
        box->users--;
}

anc_status bind_close(host_value value)
{
    if (host_kind_of(value) != HOST_BOX)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "a handle is needed here");
    host_box *box = host_box_of(value);
    if (box->users)
        return busy(box);
    anc_destroy(box->thing);
    box->thing = NULL;
    return ANC_OK;
}
