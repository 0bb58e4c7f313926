#include "dsp/fft.h"
#include "support/signals.h"

#include <complex.h>

static void check_transform(const anc_fft *fft)
{
    const size_t points = fft->is_complex ? fft->bins : fft->size;
    const float *signal = white(fft->size, 1);
    double complex *expected = (double complex *)doubles(2 * fft->bins);
    double *restored = doubles(fft->size);
    for (size_t n = 0; n < points; n++) {
        const double complex value =
            fft->is_complex ? signal[2 * n] + I * (double)signal[2 * n + 1] : signal[n];
        for (size_t bin = 0; bin < fft->bins; bin++)
            expected[bin] += value * cexp(I * (-2 * PI * (double)(n * bin) / (double)points));
    }
    for (size_t n = 0; n < fft->size; n++)
        restored[n] = signal[n] * (double)points;
    memcpy(fft->signal, signal, fft->size * sizeof *signal);
    anc_fft_forward(fft);
    CLOSE((float *)fft->spectrum, (double *)expected, 2 * fft->bins, -120);
    anc_fft_inverse(fft);
    CLOSE(fft->signal, restored, fft->size, -120);
}

Test(fft, real_and_complex_transforms_equal_their_definition)
{
    const size_t sizes[] = {4, 60, 64, 200};
    for (size_t n = 0; n < 2 * COUNT(sizes); n++) {
        anc_fft fft = {0};
        OK((n % 2 ? anc_fft_create_complex : anc_fft_create)(&fft, sizes[n / 2]));
        check_transform(&fft);
        anc_fft_release(&fft);
    }
}

Test(fft, a_fast_size_is_even_smooth_and_little_larger_than_was_asked)
{
    for (size_t wanted = 64; wanted < 100000; wanted += 1 + wanted / 50) {
        size_t size = anc_fft_size(wanted);
        cr_assert(size % 2 == 0 && size >= wanted && size <= wanted * 5 / 4);
        for (size_t factor = 2; factor <= 5; factor++)
            while (size % factor == 0)
                size /= factor;
        cr_assert_eq(size, 1);
    }
}
