#include "dsp/fir.h"

#include "core/util.h"
#include "dsp/samples.h"

enum { LEAST_SIZE = 1024 };

void anc_fir_layout(anc_fir *layer, anc_state *state, bool is_trained)
{
    const size_t longest = anc_power_of_two(anc_max(4 * layer->taps - 2, LEAST_SIZE));
    layer->size = anc_min(longest, anc_fft_size(layer->frames + layer->taps));
    layer->bins = layer->size / 2 + 1;
    layer->hop = layer->size - layer->taps;
    layer->segments = anc_divide_up(layer->frames, layer->hop);
    const size_t filters = anc_times(layer->inputs * layer->outputs, layer->bins);
    ANC_TAKE(state, ANC_WORKSPACE, layer->filters, filters);
    ANC_TAKE(state, ANC_WORKSPACE, layer->sums, is_trained ? filters : 0);
    ANC_TAKE(state, ANC_WORKSPACE, layer->heard,
             anc_times(layer->segments * layer->inputs, layer->bins));
    ANC_TAKE(state, ANC_WORKSPACE, layer->pulls, anc_times(layer->outputs, layer->bins));
}

anc_status anc_fir_start(anc_fir *layer)
{
    return anc_fft_create(&layer->fft, layer->size);
}

static void keep_spectrum(const anc_fir *layer, anc_complex *spectra, size_t index)
{
    anc_fft_forward(&layer->fft);
    memcpy(spectra + index * layer->bins, layer->fft.spectrum, layer->bins * sizeof *spectra);
}

void anc_fir_load(const anc_fir *layer, size_t output, const anc_filters *filters, size_t column,
                  float gain)
{
    for (size_t i = 0; i < layer->inputs; i++) {
        anc_filters_read(filters, i, column, 0, layer->size, layer->fft.signal);
        for (size_t n = 0; n < layer->taps; n++)
            layer->fft.signal[n] *= gain / (float)layer->size;
        keep_spectrum(layer, layer->filters, i * layer->outputs + output);
    }
}

static void add(float *restrict sums, const float *restrict values, size_t count)
{
    anc_kernels->correlate(sums, count, &(float){1}, 1, values);
}

/* Leaves in the FFT's signal the sum of `count` spectra, each times every `stride`th filter. */
static void mix(const anc_fir *layer, size_t first, size_t stride, const anc_complex *spectra,
                size_t count, bool reversed)
{
    const size_t bins = layer->bins;
    memset(layer->fft.spectrum, 0, bins * sizeof *spectra);
    for (size_t n = 0; n < count; n++)
        anc_kernels->multiply_add(layer->fft.spectrum, layer->filters + (first + n * stride) * bins,
                                  spectra + n * bins, bins, reversed);
    anc_fft_inverse(&layer->fft);
}

void anc_fir_hear(const anc_fir *layer, const float *in)
{
    const size_t frames = layer->frames, inputs = layer->inputs;
    for (size_t n = 0; n < layer->segments * inputs; n++) {
        anc_copy_padded(layer->fft.signal, layer->size, in + n % inputs * frames, frames,
                        (ptrdiff_t)(n / inputs * layer->hop) - (ptrdiff_t)layer->taps);
        keep_spectrum(layer, layer->heard, n);
    }
}

void anc_fir_sound(const anc_fir *layer, float *out)
{
    const size_t frames = layer->frames, inputs = layer->inputs;
    for (size_t segment = 0, at = 0; at < frames; segment++, at += layer->hop) {
        for (size_t o = 0; o < layer->outputs; o++) {
            mix(layer, o, layer->outputs, layer->heard + segment * inputs * layer->bins, inputs,
                false);
            add(out + o * frames + at, layer->fft.signal + layer->taps,
                anc_min(layer->hop, frames - at));
        }
    }
}

static void add_filter_gradient(const anc_fir *layer, float *gradient, float gain)
{
    for (size_t n = 0; n < layer->inputs * layer->outputs; n++, gradient += layer->taps) {
        anc_complex *sum = layer->sums + n * layer->bins;
        memcpy(layer->fft.spectrum, sum, layer->bins * sizeof *sum);
        memset(sum, 0, layer->bins * sizeof *sum);
        anc_fft_inverse(&layer->fft);
        anc_kernels->correlate(gradient, layer->taps, &(float){gain / (float)layer->size}, 1,
                               layer->fft.signal);
    }
}

void anc_fir_backward(const anc_fir *layer, const float *out_gradient, float *in_gradient,
                      float *filter_gradient, float gain)
{
    const size_t frames = layer->frames, outputs = layer->outputs, taps = layer->taps;
    const size_t bins = layer->bins;
    for (size_t segment = 0, at = 0; at < frames; segment++, at += layer->hop) {
        for (size_t o = 0; o < outputs; o++) {
            memset(layer->fft.signal, 0, taps * sizeof(float));
            anc_copy_padded(layer->fft.signal + taps, layer->hop, out_gradient + o * frames, frames,
                            (ptrdiff_t)at);
            keep_spectrum(layer, layer->pulls, o);
        }
        const size_t past = anc_min(at, taps), count = past + anc_min(layer->hop, frames - at);
        for (size_t i = 0; in_gradient && i < layer->inputs; i++) {
            mix(layer, i * outputs, 1, layer->pulls, outputs, true);
            add(in_gradient + i * frames + at - past, layer->fft.signal + taps - past, count);
        }
        const anc_complex *heard = layer->heard + segment * layer->inputs * bins;
        for (size_t n = 0; filter_gradient && n < layer->inputs * outputs; n++)
            anc_kernels->multiply_add(layer->sums + n * bins, heard + n / outputs * bins,
                                      layer->pulls + n % outputs * bins, bins, true);
    }
    if (filter_gradient)
        add_filter_gradient(layer, filter_gradient, gain);
}
