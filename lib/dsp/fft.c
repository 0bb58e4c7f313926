#include "dsp/fft.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <string.h>

size_t anc_fft_size(size_t at_least)
{
    /* Sizes that are mostly twos are the quickest for their length. */
    static const size_t odd_parts[] = {1, 3, 5, 15, 25};
    size_t best = SIZE_MAX;
    for (size_t n = 0; n < ANC_COUNT(odd_parts); n++) {
        const size_t twos = anc_power_of_two(anc_max(anc_divide_up(at_least, odd_parts[n]), 4));
        best = anc_min(best, odd_parts[n] * twos);
    }
    return best;
}

static anc_status create(anc_fft *fft, size_t size, bool is_complex)
{
    *fft = (anc_fft){.size = size, .bins = size / 2 + !is_complex, .is_complex = is_complex};
    fft->signal = anc_alloc_aligned(size, sizeof *fft->signal);
    fft->spectrum = anc_alloc_aligned(fft->bins, sizeof *fft->spectrum);
    if (fft->signal && fft->spectrum)
        anc_fft_plan(fft);
    if (!fft->forward || !fft->inverse)
        return ANC_FAIL(ANC_ERR_MEMORY, "out of memory: could not plan an FFT of size %zu", size);
    return ANC_OK;
}

anc_status anc_fft_create(anc_fft *fft, size_t size)
{
    return create(fft, size, false);
}

anc_status anc_fft_create_complex(anc_fft *fft, size_t points)
{
    return create(fft, 2 * points, true);
}

void anc_fft_release(anc_fft *fft)
{
    if (fft->forward)
        anc_fft_unplan(fft->forward);
    if (fft->inverse)
        anc_fft_unplan(fft->inverse);
    free(fft->signal);
    free(fft->spectrum);
    *fft = (anc_fft){0};
}

void anc_fft_padded(const anc_fft *fft, const float *samples, size_t count)
{
    memcpy(fft->signal, samples, count * sizeof *samples);
    memset(fft->signal + count, 0, (fft->size - count) * sizeof *samples);
    anc_fft_forward(fft);
}
