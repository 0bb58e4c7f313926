#include "core/memory.h"
#include "dsp/fft.h"

#include <kiss_fftr.h>

const char anc_fft_backend[] = "kissfft";

static void *plan(size_t size, int inverse)
{
    size_t bytes = 0;
    kiss_fftr_alloc((int)size, inverse, NULL, &bytes);
    void *memory = anc_alloc_aligned(bytes, 1);
    return memory ? kiss_fftr_alloc((int)size, inverse, memory, &bytes) : NULL;
}

void anc_fft_plan(anc_fft *fft)
{
    fft->forward = plan(fft->size, 0);
    fft->inverse = plan(fft->size, 1);
}

void anc_fft_unplan(void *plan)
{
    free(plan);
}

void anc_fft_forward(const anc_fft *fft)
{
    kiss_fftr(fft->forward, fft->signal, (kiss_fft_cpx *)fft->spectrum);
}

void anc_fft_inverse(const anc_fft *fft)
{
    kiss_fftri(fft->inverse, (const kiss_fft_cpx *)fft->spectrum, fft->signal);
}
