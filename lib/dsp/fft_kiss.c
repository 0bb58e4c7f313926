#include "core/memory.h"
#include "dsp/fft.h"

#include <kiss_fftr.h>

const char anc_fft_backend[] = "kissfft";

/* With NULL for the memory, this only gives the bytes that a plan takes. */
static void *plan_in(const anc_fft *fft, int inverse, void *memory, size_t *bytes)
{
    if (fft->is_complex)
        return kiss_fft_alloc((int)fft->bins, inverse, memory, bytes);
    return kiss_fftr_alloc((int)fft->size, inverse, memory, bytes);
}

static void *plan(const anc_fft *fft, int inverse)
{
    size_t bytes = 0;
    plan_in(fft, inverse, NULL, &bytes);
    void *memory = anc_alloc_aligned(bytes, 1);
    return memory ? plan_in(fft, inverse, memory, &bytes) : NULL;
}

void anc_fft_plan(anc_fft *fft)
{
    fft->forward = plan(fft, 0);
    fft->inverse = plan(fft, 1);
}

void anc_fft_unplan(void *plan)
{
    free(plan);
}

void anc_fft_forward(const anc_fft *fft)
{
    kiss_fft_cpx *spectrum = (kiss_fft_cpx *)fft->spectrum;
    if (fft->is_complex)
        kiss_fft(fft->forward, (const kiss_fft_cpx *)fft->signal, spectrum);
    else
        kiss_fftr(fft->forward, fft->signal, spectrum);
}

void anc_fft_inverse(const anc_fft *fft)
{
    const kiss_fft_cpx *spectrum = (const kiss_fft_cpx *)fft->spectrum;
    if (fft->is_complex)
        kiss_fft(fft->inverse, spectrum, (kiss_fft_cpx *)fft->signal);
    else
        kiss_fftri(fft->inverse, spectrum, fft->signal);
}
