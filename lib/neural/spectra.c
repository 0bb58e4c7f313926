#include "neural/spectra.h"

#include "core/util.h"
#include "dsp/samples.h"

#define USUAL_LEVEL 0.1 /* of a model that has not been trained */
#define LEVEL_RANGE 1.5
#define MEAN_STEP 0.01
#define SUDDEN 16 /* a frame's power over the mean, past which that follows at once */
#define RECENT_KEPT 0.5
#define SILENT 1e-3           /* the recent power over the mean, below which the output fades */
#define WINDOW_GAIN 11.276879 /* the root of the window's energy */

void anc_spectra_layout(anc_spectra *layer, const anc_pass *pass, anc_state *state)
{
    const anc_model *model = pass->model;
    const size_t steps = anc_divide_up(pass->frames, ANC_HOP), rows = steps * pass->clips;
    const size_t in = pass->clips * model->references, out = pass->clips * model->speakers;
    layer->pass = pass;
    layer->steps = steps;
    layer->level = anc_offset_of(model, "level");
    layer->gain = anc_offset_of(model, "gain");
    layer->bias = anc_offset_of(model, "decoder.0.bias");
    ANC_TAKE(state, ANC_WORKSPACE, layer->windows, (size_t)2 * ANC_FRAME);
    ANC_TAKE(state, pass->memory, layer->heard, anc_times(in * ANC_HOP, steps + 1));
    ANC_TAKE(state, pass->memory, layer->played, anc_times(out * ANC_HOP, steps + 2));
    ANC_TAKE(state, pass->memory, layer->filled, 1);
    ANC_TAKE(state, pass->memory, layer->followers, pass->clips);
    ANC_TAKE(state, ANC_WORKSPACE, layer->gains, rows);
    ANC_TAKE(state, ANC_WORKSPACE, layer->in, anc_times(in * 2 * ANC_BINS, steps));
    ANC_TAKE(state, ANC_WORKSPACE, layer->out, anc_times(out * 2 * ANC_BINS, steps));
}

static double hamming(size_t n)
{
    return 0.08 + 0.92 * anc_hann_at(n % ANC_FRAME, ANC_FRAME);
}

anc_status anc_spectra_start(anc_spectra *layer)
{
    for (size_t n = 0; n < ANC_FRAME; n++) {
        const double here = hamming(n), other = hamming(n + ANC_HOP);
        layer->windows[n] = (float)(here / WINDOW_GAIN);
        layer->windows[ANC_FRAME + n] =
            (float)(WINDOW_GAIN * here / (here * here + other * other) / ANC_FRAME);
    }
    return anc_fft_create(&layer->fft, ANC_FRAME);
}

static float *heard_of(const anc_spectra *layer, size_t clip, size_t reference)
{
    return layer->heard +
           (clip * layer->pass->model->references + reference) * (layer->steps + 1) * ANC_HOP;
}

static float *played_of(const anc_spectra *layer, size_t clip, size_t speaker)
{
    return layer->played +
           (clip * layer->pass->model->speakers + speaker) * (layer->steps + 2) * ANC_HOP;
}

/* Gives the input's gain, and notes the output's. */
static float follow_level(const anc_spectra *layer, size_t step, size_t clip)
{
    const anc_model *model = layer->pass->model;
    const double level =
        model->values[layer->level] > 0 ? model->values[layer->level] : USUAL_LEVEL;
    anc_level_follower *follower = &layer->followers[clip];
    double power = 0;
    for (size_t i = 0; i < model->references; i++) {
        const float *frame = heard_of(layer, clip, i) + step * ANC_HOP;
        power += anc_kernels->dot(frame, frame, ANC_FRAME);
    }
    power /= level * level * (double)(ANC_FRAME * model->references);
    follower->count += power > 0;
    follower->mean +=
        anc_fmax(1 / anc_fmax(follower->count, 1), MEAN_STEP) * (power - follower->mean);
    follower->mean = anc_fmax(follower->mean, power / SUDDEN);
    follower->recent = anc_fmax(power, RECENT_KEPT * follower->recent);

    const double mean = anc_fmax(follower->mean, 1e-40), root = sqrt(mean);
    const double scale = level * root / anc_clamp(root, 1 / LEVEL_RANGE, LEVEL_RANGE);
    const double fade = sqrt(fmin(follower->recent / (SILENT * mean), 1));
    layer->gains[step * layer->pass->clips + clip] =
        (float)(scale * fade * model->values[layer->gain]);
    return (float)(1 / scale);
}

static void analyse(const anc_spectra *layer, size_t step, size_t clip)
{
    const size_t references = layer->pass->model->references;
    const float gain = follow_level(layer, step, clip);
    anc_complex *row =
        (anc_complex *)layer->in + (step * layer->pass->clips + clip) * ANC_BINS * references;
    for (size_t i = 0; i < references; i++) {
        anc_fft_windowed(&layer->fft, heard_of(layer, clip, i) + step * ANC_HOP, layer->windows,
                         ANC_FRAME);
        for (size_t bin = 0; bin < ANC_BINS; bin++)
            row[bin * references + i] = (anc_complex){gain * layer->fft.spectrum[bin].re,
                                                      gain * layer->fft.spectrum[bin].im};
    }
}

static bool is_real(size_t bin)
{
    return bin == 0 || bin == ANC_HOP;
}

/* A frame is played from the hop after it was heard. */
static void synthesise(const anc_spectra *layer, size_t step, size_t clip)
{
    const anc_model *model = layer->pass->model;
    const size_t speakers = model->speakers, row = step * layer->pass->clips + clip;
    const anc_complex *spectra = (const anc_complex *)layer->out + row * ANC_BINS * speakers;
    for (size_t j = 0; j < speakers; j++) {
        const float *bias = model->values + layer->bias + 2 * j;
        for (size_t bin = 0; bin < ANC_BINS; bin++) {
            const anc_complex value = spectra[bin * speakers + j];
            layer->fft.spectrum[bin] =
                (anc_complex){value.re + bias[0], is_real(bin) ? 0 : value.im + bias[1]};
        }
        anc_fft_inverse(&layer->fft);
        float *played = played_of(layer, clip, j) + (step + 1) * ANC_HOP;
        memset(played + ANC_HOP, 0, ANC_HOP * sizeof *played);
        for (size_t n = 0; n < ANC_FRAME; n++)
            played[n] += layer->gains[row] * layer->windows[ANC_FRAME + n] * layer->fft.signal[n];
    }
}

static void run_steps(const anc_spectra *layer, void (*change)(void *), void *context)
{
    const size_t clips = layer->pass->clips;
    for (size_t row = 0; row < layer->steps * clips; row++)
        analyse(layer, row / clips, row % clips);
    change(context);
    for (size_t row = 0; row < layer->steps * clips; row++)
        synthesise(layer, row / clips, row % clips);
}

static void take_in(const anc_spectra *layer, const float *reference, size_t first, size_t frames)
{
    const size_t channels = layer->pass->model->references;
    for (size_t n = 0; n < layer->pass->clips * channels; n++)
        anc_copy_strided(heard_of(layer, 0, n) + ANC_HOP + first, 1,
                         reference + n / channels * frames * channels + n % channels, channels,
                         frames);
}

static void give_out(const anc_spectra *layer, float *output, size_t first, size_t frames)
{
    const size_t channels = layer->pass->model->speakers;
    for (size_t n = 0; n < layer->pass->clips * channels; n++)
        anc_copy_strided(output + n / channels * frames * channels + n % channels, channels,
                         played_of(layer, 0, n) + first, 1, frames);
}

/* What the next call starts from. */
static void move_on(const anc_spectra *layer)
{
    const anc_model *model = layer->pass->model;
    const size_t end = layer->steps * ANC_HOP;
    for (size_t i = 0; i < model->references; i++)
        memcpy(heard_of(layer, 0, i), heard_of(layer, 0, i) + end, ANC_HOP * sizeof(float));
    for (size_t j = 0; j < model->speakers; j++)
        memmove(played_of(layer, 0, j), played_of(layer, 0, j) + end, ANC_FRAME * sizeof(float));
}

static void forget(const anc_spectra *layer)
{
    const anc_pass *pass = layer->pass;
    memset(layer->followers, 0, pass->clips * sizeof *layer->followers);
    for (size_t n = 0; n < pass->clips * pass->model->speakers; n++)
        memset(played_of(layer, 0, n), 0, ANC_FRAME * sizeof(float));
}

void anc_spectra_forward(const anc_spectra *layer, const float *reference, float *output,
                         size_t frames, void (*change)(void *context), void *context)
{
    const anc_pass *pass = layer->pass;
    if (pass->mode == ANC_PASS_LEARN)
        forget(layer);
    for (size_t done = 0, run; done < frames; done += run) {
        const size_t first = *layer->filled;
        run = anc_min(frames - done, pass->frames - first);
        *layer->filled = (first + run) % pass->frames;
        take_in(layer, reference + done * pass->model->references, first, run);
        if (*layer->filled == 0)
            run_steps(layer, change, context);
        give_out(layer, output + done * pass->model->speakers, first, run);
        if (*layer->filled == 0 && pass->mode != ANC_PASS_LEARN)
            move_on(layer);
    }
}

void anc_spectra_backward(const anc_spectra *layer, const float *output_gradient)
{
    const anc_pass *pass = layer->pass;
    const size_t speakers = pass->model->speakers, frames = pass->frames;
    for (size_t n = 0; n < layer->steps * pass->clips * speakers; n++) {
        const size_t row = n / speakers, j = n % speakers,
                     first = (row / pass->clips + 1) * ANC_HOP;
        const float *clip = output_gradient + row % pass->clips * frames * speakers + j;
        for (size_t t = 0; t < ANC_FRAME; t++)
            layer->fft.signal[t] =
                first + t < frames ? clip[(first + t) * speakers] * layer->windows[ANC_FRAME + t]
                                   : 0;
        anc_fft_forward(&layer->fft);
        anc_complex *spectrum = (anc_complex *)layer->out + row * ANC_BINS * speakers + j,
                    sum = {0};
        for (size_t bin = 0; bin < ANC_BINS; bin++) {
            const float gain = layer->gains[row] * (is_real(bin) ? 1.0F : 2.0F);
            const anc_complex value = {gain * layer->fft.spectrum[bin].re,
                                       is_real(bin) ? 0 : gain * layer->fft.spectrum[bin].im};
            spectrum[bin * speakers] = value;
            sum = (anc_complex){sum.re + value.re, sum.im + value.im};
        }
        pass->gradient[layer->bias + 2 * j] += sum.re;
        pass->gradient[layer->bias + 2 * j + 1] += sum.im;
    }
}
