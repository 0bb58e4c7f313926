#include "control/blocks.h"

#include "core/error.h"
#include "core/util.h"
#include "dsp/analysis.h"
#include "dsp/samples.h"

const anc_state_spec anc_blocks_state[] = {
    [ANC_BLOCKS_COEFFICIENTS] = {"coefficients", true, "The filter, (I, J, taps)"},
    [ANC_BLOCKS_MEMORY] = {"memory", false, "The recent sound, and what is being learned from it"},
    {0},
};

static size_t ring_length(const anc_blocks *blocks)
{
    return blocks->size + blocks->block;
}

void anc_blocks_configure(void *owner, const anc_phase *phases, double block_seconds)
{
    anc_block_learner *self = owner;
    self->base.span = self->base.block = ANC_GRID;
    self->blocks.phases = phases;
    self->blocks.block = ANC_GRID * (size_t)ceil(block_seconds * self->base.plant->rate / ANC_GRID);
}

void anc_blocks_layout(void *owner, anc_state *state)
{
    anc_block_learner *self = owner;
    anc_blocks *blocks = &self->blocks;
    const anc_plant *plant = self->base.plant;
    const anc_state_spec *memory = &anc_blocks_state[ANC_BLOCKS_MEMORY];
    const size_t shape[] = {plant->references, plant->speakers, self->base.taps};
    blocks->bins = blocks->size / 2 + 1;
    blocks->coefficients = anc_state_learned(state, anc_blocks_state, 3, shape);
    blocks->filters = (anc_filters){blocks->coefficients, shape[0], shape[1], .taps = shape[2]};
    anc_convolver_layout(&blocks->convolver, &blocks->filters, state, memory);
    ANC_TAKE(state, ANC_WORKSPACE, blocks->paths,
             anc_times(plant->speakers * plant->mics, blocks->bins));
    ANC_TAKE(state, memory, blocks->references, plant->references * ring_length(blocks));
    ANC_TAKE(state, memory, blocks->mics, plant->mics * 2 * blocks->block);
    ANC_TAKE(state, memory, blocks->clock, 1);
}

void anc_blocks_take_paths(void *owner)
{
    anc_block_learner *self = owner;
    anc_blocks *blocks = &self->blocks;
    const anc_filters *paths = &self->base.plant->paths[ANC_PATH_SECONDARY];
    anc_path_measures measures;
    if (anc_measure_secondary(self->base.plant, &measures) != ANC_OK)
        return;
    blocks->delay = measures.delay;
    blocks->gain = sqrt(measures.energy);
    for (size_t path = 0; path < paths->inputs * paths->outputs; path++) {
        anc_filters_read(paths, path / paths->outputs, path % paths->outputs, 0, blocks->size,
                         blocks->fft.signal);
        for (size_t n = 0; n < anc_filters_length(paths); n++)
            blocks->fft.signal[n] = (float)(blocks->fft.signal[n] / blocks->gain);
        anc_fft_forward(&blocks->fft);
        memcpy(blocks->paths + path * blocks->bins, blocks->fft.spectrum,
               blocks->bins * sizeof(anc_complex));
    }
}

anc_status anc_blocks_start(void *owner)
{
    anc_block_learner *self = owner;
    anc_path_measures measures;
    ANC_TRY(anc_measure_secondary(self->base.plant, &measures));
    ANC_TRY(anc_fft_create(&self->blocks.fft, self->blocks.size));
    anc_blocks_take_paths(owner);
    return anc_convolver_start(&self->blocks.convolver, NULL);
}

void anc_blocks_release(void *owner)
{
    anc_blocks *blocks = &((anc_block_learner *)owner)->blocks;
    anc_fft_release(&blocks->fft);
    anc_convolver_release(&blocks->convolver);
}

void anc_blocks_listen(void *owner, const float *reference, size_t frames)
{
    const anc_blocks *blocks = &((anc_block_learner *)owner)->blocks;
    const size_t length = ring_length(blocks), channels = blocks->filters.inputs;
    const size_t at = (blocks->clock->start + blocks->clock->heard) % length;
    const size_t run = anc_min(frames, length - at);
    for (size_t i = 0; i < channels; i++) {
        float *ring = blocks->references + i * length;
        anc_copy_strided(ring + at, 1, reference + i, channels, run);
        if (run < frames)
            anc_copy_strided(ring, 1, reference + run * channels + i, channels, frames - run);
    }
    blocks->clock->heard += frames;
}

anc_status anc_blocks_render(void *owner, const float *reference, float *output, size_t frames)
{
    anc_convolver_run(&((anc_block_learner *)owner)->blocks.convolver, reference, output, frames);
    return ANC_OK;
}

void anc_blocks_load(void *owner)
{
    anc_blocks *blocks = &((anc_block_learner *)owner)->blocks;
    anc_convolver_load(&blocks->convolver, &blocks->filters);
}

static void work(void *owner, const anc_blocks *blocks)
{
    anc_blocks_clock *clock = blocks->clock;
    for (size_t due = clock->share; due && clock->left; due--) {
        while (clock->piece == blocks->phases[clock->phase].pieces(owner)) {
            clock->phase++;
            clock->piece = 0;
        }
        clock->left--;
        blocks->phases[clock->phase].run(owner, clock->piece++);
    }
}

static void finish_block(void *owner, const anc_blocks *blocks)
{
    anc_blocks_clock *clock = blocks->clock;
    size_t pieces = 0;
    for (const anc_phase *phase = blocks->phases; phase->run && !clock->is_spoiled; phase++)
        pieces += phase->pieces(owner);
    *clock = (anc_blocks_clock){.start = (clock->start + blocks->block) % ring_length(blocks),
                                .half = blocks->block - clock->half,
                                .was_spoiled = clock->is_spoiled,
                                .follows_gap = clock->was_spoiled,
                                .left = pieces,
                                .share = anc_divide_up(pieces, blocks->block / ANC_GRID)};
}

void anc_blocks_collect(void *owner, const float *sound, size_t frames, bool paused)
{
    const anc_block_learner *self = owner;
    const anc_blocks *blocks = &self->blocks;
    anc_blocks_clock *clock = blocks->clock;
    const size_t mics = self->base.plant->mics;
    for (size_t k = 0; k < mics; k++)
        anc_copy_strided(blocks->mics + 2 * k * blocks->block + clock->half + clock->collected, 1,
                         sound + k, mics, frames);
    clock->is_spoiled |= paused;
    clock->collected += frames;
    if (clock->collected % ANC_GRID == 0)
        work(owner, blocks);
    if (clock->collected == blocks->block)
        finish_block(owner, blocks);
}

void anc_blocks_reference(const anc_blocks *blocks, size_t reference, size_t count, size_t before)
{
    const size_t length = ring_length(blocks), skipped = blocks->size - before - count;
    const size_t from = (blocks->clock->start + length - before - count) % length;
    const size_t run = anc_min(count, length - from);
    const float *ring = blocks->references + reference * length;
    float *signal = memset(blocks->fft.signal, 0, skipped * sizeof *signal);
    memcpy(signal + skipped, ring + from, run * sizeof *signal);
    memcpy(signal + skipped + run, ring, (count - run) * sizeof *signal);
    memset(signal + skipped + count, 0, before * sizeof *signal);
}

float *anc_blocks_mic(const anc_blocks *blocks, size_t mic)
{
    return blocks->mics + (2 * mic + 1) * blocks->block - blocks->clock->half;
}

void anc_blocks_project(const anc_block_learner *self, size_t mic, anc_complex *sums)
{
    const anc_blocks *blocks = &self->blocks;
    const size_t speakers = self->base.plant->speakers, mics = self->base.plant->mics;
    const size_t bins = blocks->bins, past = blocks->size - blocks->block;
    float *signal = memset(blocks->fft.signal, 0, past * sizeof *signal);
    const float *heard = anc_blocks_mic(blocks, mic);
    const float mean = anc_analysis_kernels->sum(heard, blocks->block) / (float)blocks->block;
    for (size_t n = 0; n < blocks->block; n++)
        signal[past + n] = heard[n] - mean;
    anc_fft_forward(&blocks->fft);
    if (mic == 0)
        memset(sums, 0, speakers * bins * sizeof *sums);
    for (size_t j = 0; j < speakers; j++)
        anc_kernels->multiply_add(sums + j * bins, blocks->paths + (j * mics + mic) * bins,
                                  blocks->fft.spectrum, bins, true);
}

size_t anc_each_reference(const void *owner)
{
    return ((const anc_instance *)owner)->plant->references;
}

size_t anc_each_filter(const void *owner)
{
    return anc_each_reference(owner) * ((const anc_instance *)owner)->plant->speakers;
}

size_t anc_each_mic(const void *owner)
{
    return ((const anc_instance *)owner)->plant->mics;
}

size_t anc_just_once(const void *owner)
{
    (void)owner;
    return 1;
}
