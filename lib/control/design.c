/* Least-squares design.
 *
 * At one frequency, microphone k hears the sum over i of (P[i][k] + sum over j of S[j][k] W[i][j])
 * times X[i]. Its power, summed over microphones and plants, is a quadratic in W whose matrix is
 * noise[i][i'] * gram[j][j'], with noise = conj(X) X and gram = conj(S) S. */
#include "control/controller.h"
#include "control/jobs.h"
#include "control/lessons.h"
#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"
#include "dsp/correlation.h"
#include "dsp/toeplitz.h"

#include <anc/design.h>
#include <string.h>

typedef struct {
    size_t taps, lookahead, threads;
    double effort, noise_floor, resolution;
} settings;

static const anc_option_spec options_table[] = {
    {ANC_OPTION(settings, taps, INTEGER), .min = 1, .max = ANC_MAX_TAPS,
     .derived = "128 ms (more if the noise comes much later), plus the look-ahead",
     .description = "Length of the filter"},
    {ANC_OPTION(settings, lookahead, INTEGER), .unit = "frames", .max = ANC_MAX_TAPS,
     .description = "Design for a reference that comes this much early; the taps include it"},
    {ANC_OPTION(settings, effort, REAL), .initial = 7e-5, .max = 1e6, .search_min = 1e-6,
     .search_max = 1, .search_log = true,
     .description = "Penalty on output power, relative to the mean gain of the secondary paths; it "
                    "keeps loudspeakers from fighting each other. Under 1e-6 counts as that"},
    {ANC_OPTION(settings, noise_floor, REAL), .initial = 1e-3, .max = 1e6, .search_min = 1e-4,
     .search_max = 1, .search_log = true,
     .description = "White noise added to the spectrum, relative to its power; it keeps the filter "
                    "sensible where the recordings are quiet. Under 1e-4 counts as that"},
    {ANC_OPTION(settings, resolution, REAL), .unit = "Hz", .initial = 8, .min = 0.5, .max = 1000,
     .description =
         "The noise spectrum is smoothed to this, unless its finer detail is more than chance"},
    {ANC_THREADS_OPTION(settings)},
    {0},
};

const anc_signature anc_design_signature = {
    "design", "The best fixed filter for plants and noises", {options_table}};

#define DEFAULT_FILTER_SECONDS 0.128

/* Below these, the rounding of floats could leave the equations without a minimum. */
#define LEAST_EFFORT 1e-6
#define LEAST_NOISE_FLOOR 1e-4

typedef struct {
    settings settings;
    anc_lessons given;
    size_t references, speakers;
    size_t size;   /* of the FFT */
    double frames; /* of one recording that would say as much as all of them */
    anc_job job;
    anc_fft fft;
    double gains[2]; /* by anc_path: what each kind of path is divided by, to keep sums near 1 */

    /* Each is [..][..][bin]. With P the primary paths and S the secondary: */
    anc_complex *noise;   /* [I][I] */
    anc_complex *gram;    /* [J][J]: conj(S) S */
    anc_complex *cross;   /* [J][I]: conj(S) P */
    anc_complex *primary; /* [I][I]: conj(P) P */
    anc_complex *paths;   /* [I + J]: those to one microphone */
    anc_complex *smooth;  /* [I][I]: the noise, at the given resolution */
    float *target, *filter, *refined;
    anc_recording *recordings;
    double *energies; /* of those */
} design_job;

static anc_status choose_sizes(design_job *design)
{
    settings *given = &design->settings;
    if (!given->taps)
        given->taps = anc_plant_default_taps(design->given.plants[0], DEFAULT_FILTER_SECONDS) +
                      given->lookahead;
    ANC_TRY(anc_check_count("taps", given->taps, ANC_MAX_TAPS));
    if (given->lookahead >= given->taps)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "a look-ahead of %zu frames leaves nothing of %zu taps; "
                        "give more taps",
                        given->lookahead, given->taps);
    size_t reach = 0;
    for (size_t p = 0; p < design->given.plant_count; p++) {
        const anc_filters *paths = design->given.plants[p]->paths;
        reach = anc_max(reach, given->lookahead + anc_filters_length(&paths[ANC_PATH_PRIMARY]));
        reach = anc_max(reach, given->taps + anc_filters_length(&paths[ANC_PATH_SECONDARY]));
    }
    const size_t i = design->references, j = design->speakers;
    design->size = anc_fft_size(2 * reach);
    const size_t spectra = 3 * i * i + j * j + 3 * i * j + i + j;
    return anc_check_bytes("the design",
                           anc_toeplitz_bytes(i, j, design->size) +
                               anc_correlation_bytes(i, design->size) +
                               (double)spectra * (double)design->size * sizeof(float));
}

static anc_status weigh_recordings(design_job *design)
{
    const anc_lessons *given = &design->given;
    const size_t count = given->recording_count;
    ANC_TRY(ANC_ALLOC(design->recordings, count));
    ANC_TRY(ANC_ALLOC(design->energies, count));
    ANC_TRY(anc_lessons_measure(given, &design->job, design->energies));
    double spread = 0;
    for (size_t r = 0; r < count; r++) {
        if (design->energies[r] == 0)
            return anc_lessons_blame(
                given, r,
                ANC_FAIL(ANC_ERR_SILENT,
                         "the noise is %s, so there is no spectrum to design for; give a "
                         "recording of the noise, or white noise",
                         given->frames[r] ? "silent" : "empty"));
        const double weight = (double)given->channels / design->energies[r] / (double)count;
        design->recordings[r] = (anc_recording){given->recordings[r], given->frames[r], weight};
        spread += 1 / (double)given->frames[r];
    }
    design->frames = (double)count * (double)count / spread;
    return ANC_OK;
}

/* The RMS gain of one kind of path, from one input to all microphones of all plants. */
static anc_status measure_gain(design_job *design, anc_path kind)
{
    double energy = 0;
    for (size_t p = 0; p < design->given.plant_count; p++) {
        const anc_filters *paths = &design->given.plants[p]->paths[kind];
        const size_t count = paths->inputs * paths->outputs * paths->taps;
        energy += anc_kernels->dot(paths->values, paths->values, count) / (double)paths->inputs;
    }
    if (energy == 0)
        return ANC_FAIL(ANC_ERR_SILENT,
                        "the %s paths are silent (all zero); check their measurement",
                        kind == ANC_PATH_PRIMARY ? "primary" : "secondary");
    design->gains[kind] = sqrt(energy);
    return ANC_OK;
}

static anc_complex *transform_paths(design_job *design, const anc_plant *plant, anc_path kind,
                                    size_t mic)
{
    const anc_fft *fft = &design->fft;
    anc_filters paths = plant->paths[kind];
    anc_complex *spectra = design->paths;
    if (kind == ANC_PATH_PRIMARY)
        paths.delay += design->settings.lookahead; /* an early reference is a late disturbance */
    else
        spectra += design->references * fft->bins;
    const float scale = (float)(1 / design->gains[kind]);
    for (size_t input = 0; input < paths.inputs; input++) {
        anc_filters_read(&paths, input, mic, 0, fft->size, fft->signal);
        for (size_t n = paths.delay; n < anc_filters_length(&paths); n++)
            fft->signal[n] *= scale;
        anc_fft_forward(fft);
        memcpy(spectra + input * fft->bins, fft->spectrum, fft->bins * sizeof *spectra);
    }
    return spectra;
}

static anc_status add_plants(design_job *design)
{
    const size_t i = design->references, j = design->speakers, bins = design->fft.bins;
    const size_t mics = design->given.plants[0]->mics, count = design->given.plant_count * mics;
    for (size_t n = 0; n < count; n++) {
        const anc_plant *plant = design->given.plants[n / mics];
        const anc_complex *primary = transform_paths(design, plant, ANC_PATH_PRIMARY, n % mics);
        const anc_complex *secondary = transform_paths(design, plant, ANC_PATH_SECONDARY, n % mics);
        anc_add_cross_spectra(design->gram, secondary, j, secondary, j, bins);
        anc_add_cross_spectra(design->cross, secondary, j, primary, i, bins);
        anc_add_cross_spectra(design->primary, primary, i, primary, i, bins);
        ANC_TRY(anc_job_report(&design->job, (double)n / (double)count));
    }
    return ANC_OK;
}

static void add_constant(anc_complex *spectrum, size_t bins, double value)
{
    for (size_t bin = 0; bin < bins; bin++)
        spectrum[bin].re += (float)value;
}

static void regularise(design_job *design)
{
    const size_t bins = design->fft.bins;
    const double floor = fmax(design->settings.noise_floor, LEAST_NOISE_FLOOR);
    for (size_t i = 0; i < design->references; i++) {
        anc_complex *spectrum = design->noise + i * (design->references + 1) * bins;
        add_constant(spectrum, bins, floor * anc_circle_mean(spectrum, bins));
    }
    for (size_t j = 0; j < design->speakers; j++)
        add_constant(design->gram + j * (design->speakers + 1) * bins, bins,
                     fmax(design->settings.effort, LEAST_EFFORT));
}

/* Leaves in the FFT's spectrum the sum over i' of noise[i][i'] * paths[i']. */
static void weigh_by_noise(const anc_toeplitz *system, size_t i, const anc_complex *paths)
{
    const anc_fft *fft = system->fft;
    memset(fft->spectrum, 0, fft->bins * sizeof *paths);
    anc_add_row_product(fft->spectrum, &system->rows, i, paths, fft->bins, fft->bins);
}

static anc_status solve_for(design_job *design, anc_complex *noise, float *filter, double *gain)
{
    const anc_fft *fft = &design->fft;
    const size_t taps = design->settings.taps, row = design->references * fft->bins;
    anc_toeplitz system = {fft,
                           taps,
                           {design->references, noise},
                           {design->speakers, design->gram},
                           .target = design->target};
    float *target = design->target;
    for (size_t i = 0; i < design->references; i++) {
        weigh_by_noise(&system, i, design->primary + i * row);
        system.cost += anc_circle_mean(fft->spectrum, fft->bins);
        for (size_t j = 0; j < design->speakers; j++) {
            weigh_by_noise(&system, i, design->cross + j * row);
            anc_fft_inverse(fft);
            for (size_t n = 0; n < taps; n++)
                *target++ = -fft->signal[n] / (float)fft->size;
        }
    }
    return anc_toeplitz_solve(&system, &design->job, filter, gain);
}

/* A smooth spectrum gives the filter that does best on more of a broadband noise, but blurs tones.
 * So the filter is then refined on the recordings' full detail. Fitting p coefficients to N frames
 * of chance gains about p / N, and loses as much on other frames (Akaike); the refined filter is
 * kept if it gains well more than both. */
static anc_status solve(design_job *design)
{
    const size_t bins = design->fft.bins, length = design->references * design->settings.taps;
    const size_t count = length * design->speakers;
    const size_t segment =
        (size_t)ceil(design->given.plants[0]->rate / design->settings.resolution);
    for (size_t cell = 0; cell < design->references * design->references; cell++)
        anc_smooth_spectrum(&design->fft, anc_hann_lags, segment, design->noise + cell * bins,
                            design->smooth + cell * bins);
    double gain;
    anc_job_phase(&design->job, 0.8);
    ANC_TRY(solve_for(design, design->smooth, design->filter, &gain));
    memcpy(design->refined, design->filter, count * sizeof(float));
    anc_job_phase(&design->job, 1);
    ANC_TRY(solve_for(design, design->noise, design->refined, &gain));

    const float *best =
        gain > 1 + 3 * (double)length / design->frames ? design->refined : design->filter;
    const float scale =
        (float)(design->gains[ANC_PATH_PRIMARY] / design->gains[ANC_PATH_SECONDARY]);
    for (size_t n = 0; n < count; n++)
        design->filter[n] = scale * best[n];
    return ANC_OK;
}

static anc_status run(design_job *design)
{
    const size_t i = design->references, j = design->speakers, bins = design->size / 2 + 1;
    anc_job_phase(&design->job, 0.05);
    ANC_TRY(weigh_recordings(design));
    ANC_TRY(measure_gain(design, ANC_PATH_PRIMARY));
    ANC_TRY(measure_gain(design, ANC_PATH_SECONDARY));
    ANC_TRY(anc_fft_create(&design->fft, design->size));
    ANC_TRY(ANC_ALLOC(design->noise, i * i * bins));
    ANC_TRY(ANC_ALLOC(design->smooth, i * i * bins));
    ANC_TRY(ANC_ALLOC(design->gram, j * j * bins));
    ANC_TRY(ANC_ALLOC(design->cross, j * i * bins));
    ANC_TRY(ANC_ALLOC(design->primary, i * i * bins));
    ANC_TRY(ANC_ALLOC(design->paths, (i + j) * bins));
    ANC_TRY(ANC_ALLOC(design->target, i * j * design->settings.taps));
    ANC_TRY(ANC_ALLOC(design->filter, i * j * design->settings.taps));
    ANC_TRY(ANC_ALLOC(design->refined, i * j * design->settings.taps));

    anc_job_phase(&design->job, 0.4);
    ANC_TRY(anc_correlate_recordings(design->recordings, design->given.recording_count, i,
                                     &design->fft, &design->job, design->noise));
    anc_job_phase(&design->job, 0.5);
    ANC_TRY(add_plants(design));
    regularise(design);
    return solve(design);
}

static anc_status make_controller(anc_ctx **controller, const design_job *design)
{
    anc_options options = {0};
    anc_record_integer(&options.values, "lookahead", design->settings.lookahead);
    anc_record_array(&options.values, "coefficients", ANC_VALUE_FLOATS, 3,
                     (size_t[]){design->references, design->speakers, design->settings.taps},
                     design->filter);
    anc_status status = options.values.status;
    if (status == ANC_OK)
        status = anc_ctx_create(controller, "fixed", design->given.plants[0], &options);
    anc_record_clear(&options.values);
    return status;
}

anc_status anc_design(anc_ctx **controller, anc_plant *const *plants, size_t plant_count,
                      const float *const *recordings, const size_t *frames, size_t recording_count,
                      size_t channels, const anc_options *options)
{
    ANC_REQUIRE(controller);
    design_job design = {
        .given = {plants, plant_count, recordings, frames, recording_count, channels}};
    ANC_TRY(anc_lessons_check(&design.given, "design"));
    ANC_TRY(anc_options_parse(options, &anc_design_signature, (void *[]){&design.settings}));
    design.references = plants[0]->references;
    design.speakers = plants[0]->speakers;
    ANC_TRY(choose_sizes(&design));

    anc_job_start(&design.job, options, design.settings.threads);
    anc_status status = anc_job_finish(&design.job, run(&design));
    if (status == ANC_OK)
        status = make_controller(controller, &design);
    void *owned[] = {design.noise,  design.gram,    design.cross,   design.primary,
                     design.paths,  design.target,  design.filter,  design.recordings,
                     design.smooth, design.refined, design.energies};
    for (size_t n = 0; n < ANC_COUNT(owned); n++)
        free(owned[n]);
    anc_fft_release(&design.fft);
    return status;
}
