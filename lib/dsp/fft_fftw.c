#include "dsp/fft.h"

#include "core/lock.h"

#include <fftw3.h>
#include <pthread.h>

const char anc_fft_backend[] = "fftw";

void anc_fft_plan(anc_fft *fft)
{
    /* The host program may plan too, so FFTW must lock as well. Our own lock is for fork(). */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    anc_lock(ANC_LOCK_PLANNER);
    pthread_once(&once, fftwf_make_planner_thread_safe);

    /* Estimating keeps start-up short and results repeatable. Buffered plans would allocate while
     * they run. */
    const unsigned flags = FFTW_ESTIMATE | FFTW_NO_BUFFERING;
    const int points = (int)(fft->size / 2);
    fftwf_complex *signal = (fftwf_complex *)fft->signal;
    fftwf_complex *spectrum = (fftwf_complex *)fft->spectrum;
    fft->forward = fftwf_plan_dft_1d(points, signal, spectrum, FFTW_FORWARD, flags);
    fft->inverse = fftwf_plan_dft_1d(points, spectrum, signal, FFTW_BACKWARD, flags);
    anc_unlock(ANC_LOCK_PLANNER);
}

void anc_fft_unplan(void *plan)
{
    anc_lock(ANC_LOCK_PLANNER);
    fftwf_destroy_plan(plan);
    anc_unlock(ANC_LOCK_PLANNER);
}

void anc_fft_run(const anc_fft *fft, bool inverse)
{
    fftwf_execute(inverse ? fft->inverse : fft->forward);
}
