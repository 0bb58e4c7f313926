/* The benchmark's C side: the textbook FxLMS loop on OpenBLAS, and libanc as a C program calls it.
 */
#include "native.h"

#include <anc/anc.h>
#include <cblas.h>

/* Each of `rows` filters, last tap first, applied to a window of one signal. */
static void filter(const blas_loop *loop, int rows, const float *filters, const float *window,
                   float keep, float *sums, int spacing)
{
    if (loop->matrices) {
        cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, loop->taps, 1, filters, loop->taps, window,
                    1, keep, sums, spacing);
        return;
    }
    for (long row = 0; row < rows; row++) {
        const float sum = cblas_sdot(loop->taps, filters + row * loop->taps, 1, window, 1);
        sums[row * spacing] = keep != 0 ? sums[row * spacing] + sum : sum;
    }
}

static void update(const blas_loop *loop, float *weights, const float *windows, const float *error,
                   float rate)
{
    const int length = loop->taps + loop->frames;
    if (loop->matrices) {
        cblas_sgemv(CblasRowMajor, CblasTrans, loop->mics, loop->taps, rate, windows, length, error,
                    1, 1, weights, 1);
        return;
    }
    for (long k = 0; k < loop->mics; k++)
        cblas_saxpy(loop->taps, rate * error[k], windows + k * length, 1, weights, 1);
}

/* In the order that was quickest: the division and the newest samples are ready before their use.
 */
static inline void run(const blas_loop *loop)
{
    const long taps = loop->taps, length = taps + loop->frames, mics = loop->mics;
    const int paths = loop->speakers * loop->mics;
    double energy = 1e-30;
    for (long n = 0; n < loop->frames; n++) {
        const float *window = loop->reference + n + 1;
        float *error = loop->error + n * mics;
        filter(loop, paths, loop->secondary, window, 0, loop->filtered + taps + n, (int)length);
        for (long path = 0; path < paths; path++) {
            const float *history = loop->filtered + path * length + n;
            energy += history[taps] * history[taps] - history[0] * history[0];
        }
        const float rate = -loop->step / (float)energy;
        filter(loop, loop->speakers, loop->weights, window, 0, loop->output + taps + n,
               (int)length);
        if (loop->primary) {
            filter(loop, loop->mics, loop->primary, window, 0, error, 1);
            for (long j = 0; j < loop->speakers; j++)
                filter(loop, loop->mics, loop->secondary + j * mics * taps,
                       loop->output + j * length + n + 1, 1, error, 1);
        }
        for (long j = 0; j < loop->speakers; j++)
            update(loop, loop->weights + j * taps, loop->filtered + j * mics * length + n + 1,
                   error, rate);
    }
}

__attribute__((flatten)) void blas_fxlms(const blas_loop *loop)
{
    blas_loop single = *loop;
    single.speakers = single.mics = 1;
    if (loop->speakers * loop->mics == 1) /* with no loops over channels */
        run(&single);
    else
        run(loop);
}

static anc_status halves(anc_ctx *controller, const float *reference, const float *error,
                         float *output, size_t frames)
{
    const anc_status status = anc_ctx_render(controller, reference, output, frames);
    return status == ANC_OK ? anc_ctx_adapt(controller, error, frames) : status;
}

static anc_status play(anc_stream *stream, const float *noise, const float *played, float *heard,
                       size_t frames)
{
    const anc_status status = anc_stream_reference(stream, noise, heard, frames);
    return status == ANC_OK ? anc_stream_process(stream, heard, played, heard, frames) : status;
}

int anc_in_blocks(int calls, const char *path, const float *first, const float *second,
                  float *output, size_t frames, size_t references, size_t channels, size_t block)
{
    enum { PROCESS, HALVES, ENHANCE, PLANT };
    void *thing = NULL;
    anc_stream *stream = NULL;
    anc_status status = anc_load(&thing, path);
    if (status == ANC_OK && calls == PLANT)
        status = anc_stream_create(&stream, thing);
    for (size_t n = 0; n < frames && status == ANC_OK; n += block) {
        const float *heard = first + n * references;
        const size_t at = n * channels;
        if (calls == PROCESS)
            status = anc_ctx_process(thing, heard, second + at, output + at, block);
        else if (calls == HALVES)
            status = halves(thing, heard, second + at, output + at, block);
        else if (calls == ENHANCE)
            status = anc_enhancer_process(thing, heard, second + at, output + at, block);
        else
            status = play(stream, heard, second + at, output + at, block);
    }
    anc_destroy(stream);
    anc_destroy(thing);
    return status;
}

static anc_status sphere(void *user, const double *x, size_t count, double *value)
{
    (void)count;
    *value = 0;
    for (size_t n = 0; n < *(size_t *)user; n++)
        *value += x[n] * x[n];
    return ANC_OK;
}

int anc_on_sphere(const char *method, size_t dimensions, size_t evaluations)
{
    enum { MOST = 100 };
    double bounds[2 * MOST];
    for (size_t n = 0; n < sizeof bounds / sizeof *bounds; n++)
        bounds[n] = n % 2 ? 5 : -5;
    anc_options *options = NULL;
    anc_result *found = NULL;
    anc_status status = dimensions <= MOST ? anc_options_create(&options) : ANC_ERR_LIMIT;
    if (status == ANC_OK)
        status = anc_options_set_number(options, "evaluations", (double)evaluations);
    if (status == ANC_OK)
        status = anc_minimize(&found, method, sphere, &dimensions, bounds, dimensions, options);
    anc_result_destroy(found);
    anc_options_destroy(options);
    return status;
}
