/* A script's own algorithm, and what any of its callbacks returns. */
#include "arguments.h"
#include "checked.h"

#include <string.h>

static anc_status take_values(host_value returned, host_array *output)
{
    host_array given = {0};
    anc_status status = bind_doubles(returned, "what the objective returned", &given);
    if (status == ANC_OK && given.count != output->count)
        status =
            BIND_FAIL(ANC_ERR_MISMATCH,
                      "the objective gave %zu numbers for %zu point%s; it must give one for each",
                      given.count, output->count, output->count == 1 ? "" : "s");
    if (status == ANC_OK)
        memcpy(output->data, given.data, output->count * sizeof(double));
    host_array_release(&given);
    return status;
}

/* One frame may come as a number, or as a value for each loudspeaker. */
anc_status bind_take_output(host_value returned, host_array *output)
{
    static const char name[] = "what render returned";
    if (output->doubles)
        return take_values(returned, output);
    const bool is_number = host_kind_of(returned) == HOST_NUMBER;
    const float sample = is_number ? (float)host_number(returned) : 0;
    host_array given = is_number ? bind_audio_of(&sample, 1, 1) : (host_array){0};
    anc_status status = is_number ? ANC_OK : bind_audio(returned, name, HOST_FLOATS, &given);
    if (output->shape[0] == 1 && given.shape[1] == 1) {
        given.shape[0] = 1;
        given.shape[1] = given.count;
    }
    if (status == ANC_OK)
        status = checked_input(&given, name, output->shape[0], output->shape[1]);
    if (status == ANC_OK && given.data)
        memcpy(output->data, given.data, output->count * sizeof(float));
    host_array_release(&given);
    return status;
}

static anc_status script_render(void *user, const float *reference, float *output, size_t frames)
{
    const host_box *box = user;
    const anc_plant *plant = anc_ctx_plant(box->thing);
    const host_array heard = bind_audio_of(reference, frames, anc_ctx_inputs(box->thing));
    host_array answer = bind_audio_of(output, frames, anc_plant_speakers(plant));
    return host_call(box->self, "render", &heard, 1, &answer);
}

static anc_status script_adapt(void *user, const float *error, const float *output,
                               const float *disturbance, size_t frames, int paused)
{
    const host_box *box = user;
    const anc_plant *plant = anc_ctx_plant(box->thing);
    const host_array signals[] = {bind_audio_of(error, frames, anc_plant_mics(plant)),
                                  bind_audio_of(output, frames, anc_plant_speakers(plant)),
                                  bind_audio_of(disturbance, frames, anc_plant_mics(plant))};
    return paused ? ANC_OK : host_call(box->self, "adapt", signals, 3, NULL);
}

anc_status checked_attach(host_box *controller_box, host_value algorithm)
{
    TRY(anc_ctx_set_callbacks(controller_box->thing, script_render, script_adapt, controller_box));
    host_attach(controller_box->self, algorithm);
    return ANC_OK;
}
