#include "dsp/convolver.h"

#include "core/error.h"
#include "core/util.h"
#include "dsp/samples.h"

#include <string.h>

enum {
    FIRST_BLOCK = 2 * ANC_GRID,
    GROWTH = 8,           /* blocks of one stage in a block of the next */
    MOST_PARTITIONS = 24, /* beyond this, a further stage repays its FFTs */
};

void anc_filters_read(const anc_filters *filters, size_t input, size_t output, size_t first,
                      size_t count, float *taps)
{
    const float *filter =
        filters->values + (input * (filters->outputs + filters->unused) + output) * filters->taps;
    const size_t from = anc_max(first, filters->delay);
    const size_t to = anc_min(first + count, anc_filters_length(filters));
    memset(taps, 0, count * sizeof *taps);
    if (from < to)
        memcpy(taps + from - first, filter + filters->skip + from - filters->delay,
               (to - from) * sizeof *taps);
}

static anc_convolver_stage *last_stage(anc_convolver *convolver)
{
    return &convolver->stages[convolver->stage_count - 1];
}

void anc_convolver_layout(anc_convolver *convolver, const anc_filters *filters, anc_state *state,
                          const anc_state_spec *spec)
{
    const size_t inputs = filters->inputs, outputs = filters->outputs;
    const size_t length = anc_filters_length(filters);
    convolver->stage_count = 0;
    for (size_t block = FIRST_BLOCK, last = false; !last; block *= GROWTH) {
        anc_convolver_stage *stage = &convolver->stages[convolver->stage_count++];
        const size_t needed = anc_max(anc_divide_up(length - 1, block), 1);
        last = needed <= MOST_PARTITIONS || block == ANC_CONVOLVER_PERIOD;
        stage->block = block;
        stage->partitions = last ? needed : GROWTH - 1;
        const size_t spectra = anc_times(stage->partitions * 2 * block, inputs);
        ANC_TAKE(state, ANC_WORKSPACE, stage->filters, anc_times(spectra, outputs));
        ANC_TAKE(state, ANC_WORKSPACE, stage->turns, 2 * block);
        ANC_TAKE(state, spec, stage->ring, spectra);
        ANC_TAKE(state, spec, stage->ahead, outputs * block);
    }
    convolver->heads = (anc_heads){.inputs = inputs, .outputs = outputs};
    ANC_TAKE(state, spec, convolver->heads.sums, outputs * ANC_GRID);
    ANC_TAKE(state, ANC_WORKSPACE, convolver->bridge, inputs * outputs * 2 * ANC_GRID);
    ANC_TAKE(state, ANC_WORKSPACE, convolver->heads.taps, inputs * outputs * 2 * ANC_GRID);
    ANC_TAKE(state, spec, convolver->recent, inputs * last_stage(convolver)->block);
    ANC_TAKE(state, spec, convolver->position, 1);
}

static anc_complex *twisted(const anc_convolver_stage *stage)
{
    return (anc_complex *)stage->fft.signal;
}

/* The first block of taps is the real part, and the second the imaginary. */
static void twist_taps(const anc_convolver_stage *stage, const float *taps)
{
    const size_t block = stage->block;
    const float scale = 1.0F / (float)block;
    for (size_t n = 0; n < block; n++) {
        const float cosine = scale * stage->turns[n], sine = scale * stage->turns[block + n];
        twisted(stage)[n].re = taps[n] * cosine - taps[block + n] * sine;
        twisted(stage)[n].im = taps[n] * sine + taps[block + n] * cosine;
    }
}

/* The block `age` + 1 blocks ago reaches the current one through taps age * block and on, two
 * blocks' worth of them. */
static void load_stage(const anc_convolver_stage *stage, const anc_filters *filters, size_t input,
                       size_t output)
{
    const size_t size = stage->partitions * filters->inputs;
    float *taps = (float *)stage->fft.spectrum,
          *spectra = stage->filters + output * size * stage->fft.size;
    for (size_t age = 0; age < stage->partitions; age++) {
        anc_filters_read(filters, input, output, age * stage->block, 2 * stage->block, taps);
        twist_taps(stage, taps);
        anc_fft_forward(&stage->fft);
        anc_kernels->split_spectrum(spectra + (age * filters->inputs + input) * ANC_CHUNK,
                                    size * ANC_CHUNK, stage->fft.spectrum, stage->block);
    }
}

/* How many earlier blocks a stage serves its current block from. */
static size_t blocks_behind(anc_convolver *convolver, const anc_convolver_stage *stage,
                            uint64_t index)
{
    return stage == last_stage(convolver) ? stage->partitions : (size_t)(index % GROWTH);
}

static uint64_t block_index(const anc_convolver *convolver, const anc_convolver_stage *stage)
{
    return *convolver->position >> __builtin_ctzll(stage->block);
}

/* Where in the ring the block before the current one lies. */
static size_t newest_slot(const anc_convolver *convolver, const anc_convolver_stage *stage)
{
    const size_t turn = (size_t)(block_index(convolver, stage) % stage->partitions);
    return (stage->partitions - 1 - turn) * convolver->heads.inputs;
}

static float *frames_ago(anc_convolver *convolver, size_t frames)
{
    const size_t at = (*convolver->position - frames) & (last_stage(convolver)->block - 1);
    return convolver->recent + at * convolver->heads.inputs;
}

static void remember_block(anc_convolver *convolver, const anc_convolver_stage *stage)
{
    const size_t inputs = convolver->heads.inputs;
    const float *block = frames_ago(convolver, stage->block);
    float *slot = stage->ring + newest_slot(convolver, stage) * ANC_CHUNK;
    for (size_t i = 0; i < inputs; i++) {
        anc_kernels->twist(twisted(stage), block + i, inputs, stage->turns, stage->block);
        anc_fft_forward(&stage->fft);
        anc_kernels->split_spectrum(slot + i * ANC_CHUNK, stage->partitions * inputs * ANC_CHUNK,
                                    stage->fft.spectrum, stage->block);
    }
}

static void prepare_block(anc_convolver *convolver, const anc_convolver_stage *stage)
{
    const size_t inputs = convolver->heads.inputs, block = stage->block;
    const size_t size = stage->partitions * inputs, newest = newest_slot(convolver, stage);
    const size_t behind = blocks_behind(convolver, stage, block_index(convolver, stage));
    const anc_convolver_stage *above = stage == last_stage(convolver) ? NULL : stage + 1;
    for (size_t o = 0; o < convolver->heads.outputs; o++) {
        float *ahead = stage->ahead + o * block;
        if (behind) {
            anc_kernels->mix_spectra(stage->fft.spectrum, block,
                                     stage->filters + o * size * stage->fft.size, stage->ring, size,
                                     newest, behind * inputs);
            anc_fft_inverse(&stage->fft);
            anc_kernels->untwist(ahead, twisted(stage), stage->turns, block);
        } else {
            memset(ahead, 0, block * sizeof *ahead);
        }
        for (size_t n = 0; above && n < block; n++)
            ahead[n] += above->ahead[o * above->block + behind * block + n];
    }
}

/* Starts the heads' sums, `done` frames into a grid block, with all that the blocks before give. */
static void start_heads(anc_convolver *convolver, size_t done)
{
    anc_heads heads = convolver->heads;
    const size_t half = *convolver->position & ANC_GRID;
    for (size_t o = 0; o < heads.outputs; o++)
        memcpy(heads.sums + o * ANC_GRID, convolver->stages[0].ahead + o * FIRST_BLOCK + half,
               ANC_GRID * sizeof(float));
    heads.taps = convolver->bridge;
    if (half)
        anc_kernels->feed_heads(&heads, frames_ago(convolver, ANC_GRID + done), heads.inputs, 0,
                                ANC_GRID);
}

static void start_block(anc_convolver *convolver)
{
    for (size_t s = convolver->stage_count; s-- > 0;) {
        const anc_convolver_stage *stage = &convolver->stages[s];
        if (*convolver->position & (stage->block - 1))
            continue;
        if (blocks_behind(convolver, stage, block_index(convolver, stage)))
            remember_block(convolver, stage);
        prepare_block(convolver, stage);
    }
    start_heads(convolver, 0);
}

void anc_convolver_change(anc_convolver *convolver, const anc_filters *filters, size_t input,
                          size_t output)
{
    const size_t at = (output * filters->inputs + input) * FIRST_BLOCK;
    anc_filters_read(filters, input, output, 0, ANC_GRID, convolver->heads.taps + at + ANC_GRID);
    anc_filters_read(filters, input, output, 0, FIRST_BLOCK, convolver->bridge + at);
    for (size_t s = 0; s < convolver->stage_count; s++)
        load_stage(&convolver->stages[s], filters, input, output);
}

void anc_convolver_load(anc_convolver *convolver, const anc_filters *filters)
{
    for (size_t o = 0; o < filters->outputs; o++)
        for (size_t i = 0; i < filters->inputs; i++)
            anc_convolver_change(convolver, filters, i, o);
    for (size_t s = convolver->stage_count; *convolver->position && s-- > 0;)
        prepare_block(convolver, &convolver->stages[s]);
    const size_t done = anc_convolver_phase(convolver);
    start_heads(convolver, done);
    anc_kernels->feed_heads(&convolver->heads, frames_ago(convolver, done), filters->inputs, 0,
                            done);
}

anc_status anc_convolver_start(anc_convolver *convolver, const anc_filters *filters)
{
    for (anc_convolver_stage *stage = convolver->stages; stage <= last_stage(convolver); stage++) {
        ANC_TRY(anc_fft_create_complex(&stage->fft, stage->block));
        for (size_t n = 0; n < stage->block; n++) {
            const double angle = ANC_PI / 2 * (double)n / (double)stage->block;
            stage->turns[n] = (float)cos(angle);
            stage->turns[stage->block + n] = (float)sin(angle);
        }
    }
    if (filters)
        anc_convolver_load(convolver, filters);
    return ANC_OK;
}

void anc_convolver_release(anc_convolver *convolver)
{
    for (size_t s = 0; s < ANC_CONVOLVER_STAGES; s++)
        anc_fft_release(&convolver->stages[s].fft);
}

void anc_convolver_run_strided(anc_convolver *convolver, const float *input, size_t stride,
                               const anc_strided *output, size_t frames)
{
    const anc_heads *heads = &convolver->heads;
    for (size_t done = 0, run; done < frames; done += run) {
        const size_t first = anc_convolver_phase(convolver);
        run = anc_min(frames - done, ANC_GRID - first);
        anc_kernels->feed_heads(heads, input + done * stride, stride, first, run);
        float *recent = frames_ago(convolver, 0);
        for (size_t i = 0; i < heads->inputs; i++)
            anc_copy_strided(recent + i, heads->inputs, input + done * stride + i, stride, run);
        for (size_t o = 0; o < heads->outputs; o++)
            anc_copy_strided(output->samples + done * output->frame + o * output->channel,
                             output->frame, heads->sums + o * ANC_GRID + first, 1, run);
        *convolver->position += run;
        if (first + run == ANC_GRID)
            start_block(convolver);
    }
}
