#include "support/loop.h"

typedef struct {
    size_t i, j, k;
} channels;

static channels channels_of(const anc_ctx *controller)
{
    const anc_plant *plant = anc_ctx_plant(controller);
    return (channels){anc_plant_references(plant), anc_plant_speakers(plant),
                      anc_plant_mics(plant)};
}

float *process(anc_ctx *controller, const float *reference, const float *error, size_t frames)
{
    float *output = floats(frames * channels_of(controller).j);
    OK(anc_ctx_process(controller, reference, error, output, frames));
    return output;
}

float *process_in_pieces(anc_ctx *controller, const float *reference, const float *error,
                         size_t frames, unsigned seed)
{
    const channels c = channels_of(controller);
    float *output = floats(frames * c.j);
    for (size_t n = 0, run; n < frames; n += run) {
        run = next_cut(n, frames, seed);
        OK(anc_ctx_process(controller, reference + n * c.i, error ? error + n * c.k : NULL,
                           output + n * c.j, run));
    }
    return output;
}

float *process_in_halves(anc_ctx *controller, const float *reference, const float *error,
                         size_t frames)
{
    const channels c = channels_of(controller);
    float *output = floats(frames * c.j);
    for (size_t n = 0; n < frames; n++) {
        OK(anc_ctx_render(controller, reference + n * c.i, output + n * c.j, 1));
        OK(anc_ctx_adapt(controller, error + n * c.k, 1));
    }
    return output;
}

float *close_loop(anc_ctx *controller, const anc_plant *plant, const float *noise, float *error,
                  size_t frames)
{
    const channels c = channels_of(controller);
    anc_stream *stream = MAKE(anc_stream, anc_stream_create, plant);
    float *output = floats(frames * c.j), *reference = floats(c.i);
    for (size_t n = 0; n < frames; n++) {
        OK(anc_stream_reference(stream, noise + n * c.i, reference, 1));
        OK(anc_ctx_render(controller, reference, output + n * c.j, 1));
        OK(anc_stream_process(stream, noise + n * c.i, output + n * c.j, error + n * c.k, 1));
        OK(anc_ctx_adapt(controller, error + n * c.k, 1));
    }
    return output;
}
