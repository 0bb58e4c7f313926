#include "core/util.h"
#include "dsp/elementary.h"
#include "dsp/vector.h"
#include "neural/lstm.h"

#include <string.h>

INLINE float sigmoid(float value)
{
    return 1 / (1 + anc_exp(-value));
}

INLINE float squashed(float value)
{
    return 2 * sigmoid(2 * value) - 1;
}

static void step_forward(const anc_lstm *layer, size_t row)
{
    const size_t units = layer->units;
    const float *bias = layer->bias, *before = layer->cells + row * units;
    float *restrict gates = layer->gates + row * 4 * units;
    float *restrict cells = layer->cells + (row + layer->clips) * units;
    float *restrict out = layer->out + (row + layer->clips) * layer->stride;
    for (size_t gate = 0; gate < 4; gate++) {
        const float reach = gate == 2 ? 2 : 1;
        for (size_t n = gate * units; n < (gate + 1) * units; n++)
            gates[n] = reach * sigmoid(reach * (gates[n] + bias[n])) - (reach - 1);
    }
    ANC_INDEPENDENT
    for (size_t n = 0; n < units; n++) {
        cells[n] = gates[units + n] * before[n] + gates[n] * gates[2 * units + n];
        out[n] = gates[3 * units + n] * squashed(cells[n]);
    }
}

static anc_rows gates_from(const anc_lstm *layer, size_t row)
{
    return anc_plain_rows(layer->gates + row * 4 * layer->units, 4 * layer->units);
}

static void forward(const anc_lstm *layer)
{
    const size_t clips = layer->clips, rows = layer->steps * clips;
    const float *values = layer->input.pass->model->values;
    for (size_t n = 0; n < 4 * layer->units; n++)
        layer->bias[n] = values[layer->biases[0] + n] + values[layer->biases[1] + n];
    anc_dense_forward(&layer->input, gates_from(layer, 0), anc_plain_rows(layer->in, layer->stride),
                      rows, false);
    const anc_packed matrix = anc_dense_matrix(&layer->recurrent, false);
    for (size_t first = 0; first < rows; first += clips) {
        const anc_rows gates = gates_from(layer, first);
        const anc_rows before = anc_plain_rows(layer->out + first * layer->stride, layer->stride);
        ANC_IN_USE(anc_products)->multiply(&gates, &before, clips, &matrix, true);
        for (size_t row = first; row < first + clips; row++)
            step_forward(layer, row);
    }
}

/* The gates' gradients take their place. */
static void step_backward(const anc_lstm *layer, size_t row, const float *out_gradient)
{
    const size_t units = layer->units;
    const float *before = layer->cells + row * units, *cells = before + layer->clips * units;
    float *restrict gates = layer->gates + row * 4 * units;
    float *restrict carried = layer->cell_gradients + row % layer->clips * units;
    float *restrict bias = layer->bias;
    ANC_INDEPENDENT
    for (size_t n = 0; n < units; n++) {
        const float in = gates[n], forget = gates[units + n], fresh = gates[2 * units + n];
        const float out = gates[3 * units + n], cell = squashed(cells[n]);
        const float pull = carried[n] + out_gradient[n] * out * (1 - cell * cell);
        gates[n] = pull * fresh * in * (1 - in);
        gates[units + n] = pull * before[n] * forget * (1 - forget);
        gates[2 * units + n] = pull * in * (1 - fresh * fresh);
        gates[3 * units + n] = out_gradient[n] * cell * out * (1 - out);
        carried[n] = pull * forget;
    }
    for (size_t n = 0; n < 4 * units; n++)
        bias[n] += gates[n];
}

static void backward(const anc_lstm *layer, float *out_gradient, float *in_gradient)
{
    const size_t clips = layer->clips, rows = layer->steps * clips, stride = layer->stride;
    const anc_packed matrix = anc_dense_matrix(&layer->recurrent, true);
    memset(layer->cell_gradients, 0, clips * layer->units * sizeof(float));
    memset(layer->bias, 0, 4 * layer->units * sizeof(float));
    for (size_t end = rows; end; end -= clips) {
        const anc_rows later = gates_from(layer, end);
        const anc_rows pulls = anc_plain_rows(out_gradient + (end - clips) * stride, stride);
        if (end < rows)
            ANC_IN_USE(anc_products)->multiply(&pulls, &later, clips, &matrix, true);
        for (size_t row = end - clips; row < end; row++)
            step_backward(layer, row, out_gradient + row * stride);
    }
    for (size_t which = 0; which < 2; which++)
        for (size_t n = 0; n < 4 * layer->units; n++)
            layer->input.pass->gradient[layer->biases[which] + n] += layer->bias[n];
    anc_dense_backward(&layer->recurrent, gates_from(layer, 0), anc_plain_rows(layer->out, stride),
                       (anc_rows){0}, rows, false);
    anc_dense_backward(&layer->input, gates_from(layer, 0), anc_plain_rows(layer->in, stride),
                       anc_plain_rows(in_gradient, stride), rows, false);
}

const anc_lstm_table TABLE_OF(anc_lstms, ANC_TIER) = {forward, backward};
