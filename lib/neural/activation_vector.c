/* Each channel's numbers are repeated for every bin, so that the loops are as long as a row. */
#include "core/util.h"
#include "dsp/elementary.h"
#include "dsp/vector.h"
#include "neural/activation.h"

#include <string.h>

#define LEAST_VARIANCE 1e-5

static size_t length_of(const anc_activation *layer)
{
    return layer->bins * layer->channels;
}

static void repeat(const anc_activation *layer, float *row)
{
    for (size_t n = layer->channels; n < length_of(layer); n++)
        row[n] = row[n - layer->channels];
}

/* Over the rows and the bins. */
static double mean_of(const anc_activation *layer, size_t which, size_t channel)
{
    double sum = 0;
    for (size_t n = channel; n < length_of(layer); n += layer->channels)
        sum += layer->sums[which * length_of(layer) + n];
    return sum / (double)(layer->rows * layer->bins);
}

static void sum_inputs(const anc_activation *layer)
{
    const size_t length = length_of(layer);
    double *restrict sums = memset(layer->sums, 0, 2 * length * sizeof *sums);
    for (const float *in = layer->in; in < layer->in + layer->rows * length; in += length) {
        for (size_t n = 0; n < length; n++) {
            sums[n] += in[n];
            sums[length + n] += (double)in[n] * in[n];
        }
    }
}

/* A batch's statistics go in the gradient, to be averaged. */
static void find_statistics(const anc_activation *layer)
{
    const anc_pass *pass = layer->pass;
    const float *values = pass->model->values;
    if (pass->is_normalising)
        sum_inputs(layer);
    for (size_t c = 0; c < layer->channels; c++) {
        double centre = values[layer->mean + c] - values[layer->bias + c];
        double variance = values[layer->variance + c];
        if (pass->is_normalising) {
            centre = mean_of(layer, 0, c);
            variance = anc_fmax(mean_of(layer, 1, c) - centre * centre, 0);
            pass->gradient[layer->mean + c] = (float)centre + values[layer->bias + c];
            pass->gradient[layer->variance + c] = (float)variance;
        }
        layer->centres[c] = (float)centre;
        layer->gains[c] = (float)(1 / sqrt(variance + LEAST_VARIANCE));
        layer->extras[0][c] = layer->gains[c] * values[layer->scale + c];
        layer->extras[1][c] = values[layer->shift + c];
    }
    float *rows[] = {layer->centres, layer->gains, layer->extras[0], layer->extras[1]};
    for (size_t n = 0; n < ANC_COUNT(rows); n++)
        repeat(layer, rows[n]);
}

static void forward(const anc_activation *layer)
{
    const size_t length = length_of(layer);
    const float *centres = layer->centres, *scales = layer->extras[0], *shifts = layer->extras[1];
    find_statistics(layer);
    for (size_t row = 0; row < layer->rows; row++) {
        const float *in = layer->in + row * length;
        float *restrict out = layer->out + row * length;
        for (size_t n = 0; n < length; n++) {
            const float value = (in[n] - centres[n]) * scales[n] + shifts[n];
            const float below = anc_exp(anc_fminf(value, 0)) - 1;
            out[n] = value < 0 ? below : value;
        }
    }
}

/* Leaves the normalised input, and the gradient before the ELU. */
static void sum_gradients(const anc_activation *layer, float *out_gradient)
{
    const size_t length = length_of(layer);
    const float *centres = layer->centres, *gains = layer->gains;
    double *restrict sums = memset(layer->sums, 0, 2 * length * sizeof *sums);
    for (size_t row = 0; row < layer->rows; row++) {
        const float *out = layer->out + row * length;
        float *restrict in = layer->in + row * length;
        float *restrict gradient = out_gradient + row * length;
        ANC_INDEPENDENT
        for (size_t n = 0; n < length; n++) {
            gradient[n] *= anc_fminf(out[n], 0) + 1;
            in[n] = (in[n] - centres[n]) * gains[n];
            sums[n] += gradient[n];
            sums[length + n] += gradient[n] * in[n];
        }
    }
}

static void backward(const anc_activation *layer, float *out_gradient)
{
    const anc_pass *pass = layer->pass;
    const size_t length = length_of(layer);
    const double count = (double)(layer->rows * layer->bins);
    const float *scales = layer->extras[0];
    float *means = layer->centres, *slopes = layer->gains;
    sum_gradients(layer, out_gradient);
    for (size_t c = 0; c < layer->channels; c++) {
        const double mean = mean_of(layer, 0, c), slope = mean_of(layer, 1, c);
        pass->gradient[layer->shift + c] += (float)(count * mean);
        pass->gradient[layer->scale + c] += (float)(count * slope);
        pass->gradient[layer->bias + c] +=
            pass->is_normalising ? 0 : (float)(count * mean) * scales[c];
        means[c] = pass->is_normalising ? (float)mean : 0;
        slopes[c] = pass->is_normalising ? (float)slope : 0;
    }
    repeat(layer, means);
    repeat(layer, slopes);
    for (size_t row = 0; row < layer->rows; row++) {
        const float *gradient = out_gradient + row * length;
        float *restrict in = layer->in + row * length;
        for (size_t n = 0; n < length; n++)
            in[n] = scales[n] * (gradient[n] - means[n] - slopes[n] * in[n]);
    }
}

const anc_activation_table TABLE_OF(anc_activations, ANC_TIER) = {forward, backward};
