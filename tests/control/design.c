#include "support/signals.h"

/* The solver stops once the error is 70 dB down. The filter's own error differs from that by the
 * ripple of the estimated spectrum. */
#define SOLVED_DB (-67)

static anc_ctx *design(anc_plant *plant, const float *noise, size_t frames,
                       const anc_options *options)
{
    return MAKE(anc_ctx, anc_design, &plant, 1, &noise, &frames, 1, anc_plant_references(plant),
                options);
}

Test(design, cancels_a_pure_delay_with_one_tap_less_the_effort)
{
    anc_plant *plant = delay_plant(12, 0.8F, 3, 0.5F, with("delay=2"));
    CLOSE(coefficients_of(design(plant, white(20000, 1), 20000, with("taps=16 effort=0"))),
          ((double[16]){[7] = -1.6}), 16, SOLVED_DB);
    CLOSE(coefficients_of(design(plant, white(20000, 1), 20000, with("taps=16 effort=1"))),
          ((double[16]){[7] = -0.8}), 16, SOLVED_DB);
}

Test(design, a_look_ahead_makes_a_late_loudspeaker_early_enough)
{
    anc_plant *plant = delay_plant(2, 1, 10, 1, NULL);
    const float *noise = white(20000, 1);
    cr_assert(energy(coefficients_of(design(plant, noise, 20000, with("taps=16"))), 16, 1) < 0.01);
    const anc_ctx *early = design(plant, noise, 20000, with("taps=16 effort=0 lookahead=11"));
    CLOSE(coefficients_of(early), ((double[16]){[3] = -1}), 16, SOLVED_DB);
    cr_assert(option_of(early, "lookahead") == 11);
}

Test(design, takes_the_least_squares_compromise_between_plants)
{
    anc_plant *plants[] = {delay_plant(5, 1, 1, 1, NULL), delay_plant(5, 3, 1, 2, NULL)};
    const anc_ctx *controller =
        MAKE(anc_ctx, anc_design, plants, 2, (const float *[]){white(9000, 1)}, SHAPE(9000), 1, 1,
             with("taps=8 effort=0"));
    CLOSE(coefficients_of(controller), ((double[8]){[4] = -(1 * 1 + 2 * 3) / (1.0 + 2 * 2)}), 8,
          -70);
}

/* With one tap behind a delay of 1, the best gain is minus the noise's correlation at that lag. */
Test(design, each_recording_counts_equally_whatever_its_level_and_length)
{
    anc_plant *plant = delay_plant(0, 1, 1, 1, NULL);
    const float *tones[] = {sine(50000, 1000, RATE, 1e-6), sine(5000, 5000, RATE, 1e6)};
    const anc_ctx *controller = MAKE(anc_ctx, anc_design, &plant, 1, tones, SHAPE(50000, 5000), 2,
                                     1, with("taps=1 effort=0 noise_floor=0"));
    NEAR(*coefficients_of(controller), -(cos(2 * PI * 1000 / RATE) + cos(2 * PI * 5000 / RATE)) / 2,
         1e-3);
}

enum { FRAMES = 12000, TAPS = 10, I = 2, J = 2, K = 3, UNKNOWNS = I * J * TAPS, DELAY = 2 };

/* Coloured, and with the second channel partly a late copy of the first. */
static float *related_noise(void)
{
    float *x = white(FRAMES * I, 1);
    for (size_t n = 2; n < FRAMES; n++) {
        x[n * I] += 0.8F * x[(n - 1) * I];
        x[n * I + 1] += 0.7F * x[(n - 2) * I] - 0.5F * x[(n - 1) * I + 1];
    }
    return x;
}

/* The least error energy that any filter leaves on this very signal. Eliminating the unknowns from
 * the Gram matrix of the regressors and the disturbance leaves it in the last corner. */
static double dense_optimum(const anc_plant *plant, const float *x)
{
    const double *disturbance =
        add_path(doubles(FRAMES * K), plant, ANC_PATH_PRIMARY, 0, x, FRAMES);
    const double *filtered[I * J];
    for (size_t pair = 0; pair < I * J; pair++) {
        float *output = floats(FRAMES * J);
        for (size_t n = 0; n < FRAMES; n++)
            output[n * J + pair % J] = x[n * I + pair / J];
        filtered[pair] =
            add_path(doubles(FRAMES * K), plant, ANC_PATH_SECONDARY, DELAY, output, FRAMES);
    }
    double gram[UNKNOWNS + 1][UNKNOWNS + 1] = {{0}}, row[UNKNOWNS + 1];
    for (size_t at = 0; at < FRAMES * K; at++) {
        for (size_t u = 0; u < UNKNOWNS; u++)
            row[u] = at >= u % TAPS * K ? filtered[u / TAPS][at - u % TAPS * K] : 0;
        row[UNKNOWNS] = disturbance[at];
        for (size_t u = 0; u <= UNKNOWNS; u++)
            for (size_t v = u; v <= UNKNOWNS; v++)
                gram[u][v] += row[u] * row[v];
    }
    for (size_t pivot = 0; pivot < UNKNOWNS; pivot++)
        for (size_t u = pivot + 1; u <= UNKNOWNS; u++)
            for (size_t v = u; v <= UNKNOWNS; v++)
                gram[u][v] -= gram[pivot][u] * gram[pivot][v] / gram[pivot][pivot];
    return gram[UNKNOWNS][UNKNOWNS];
}

Test(design, leaves_as_little_error_as_a_dense_solve_with_two_related_references)
{
    float *primary = responses(I * K, 12, 4);
    for (size_t path = 0; path < I * K; path++)
        memset(primary + path * 12, 0, 4 * sizeof *primary);
    anc_plant *plant = MAKE(anc_plant, anc_plant_create, primary, SHAPE(I, K, 12),
                            responses(J * K, 4, 5), SHAPE(J, K, 4), RATE, with("delay=%d", DELAY));
    const float *x = related_noise();
    const anc_result *run = RESULT(
        anc_simulate, plant, design(plant, x, FRAMES, with("taps=%d", TAPS)), x, FRAMES, I, NULL);
    const double least = dense_optimum(plant, x);
    cr_assert(least < 0.6 * energy(anc_result_floats(run, "disturbance"), FRAMES * K, 1));
    NEAR(10 * log10(energy(anc_result_floats(run, "error"), FRAMES * K, 1) / least), 0, 0.02);
}

Test(design, copes_with_twin_references_and_twin_loudspeakers)
{
    anc_plant *plant = MAKE(anc_plant, anc_plant_create, (float[]){0, 0, 1, 0, 0, 1},
                            SHAPE(2, 1, 3), (float[]){1, 1}, SHAPE(2, 1, 1), RATE, NULL);
    float *x = white(2 * 5000, 1);
    for (size_t n = 0; n < 5000; n++)
        x[2 * n + 1] = x[2 * n];
    anc_ctx *controller = design(plant, x, 5000, with("taps=8 effort=0 noise_floor=0"));
    cr_assert(*anc_result_doubles(RESULT(anc_simulate, plant, controller, x, 5000, 2, NULL),
                                  "nmse") < -40);
}

static anc_status refusal(anc_plant *plant, anc_plant *other, const float *noise, size_t frames,
                          size_t channels, const anc_options *options)
{
    anc_ctx *controller;
    return anc_design(&controller, (anc_plant *[]){plant, other}, other ? 2 : 1,
                      (const float *[]){white(200, 1), noise}, SHAPE(100, frames), 2, channels,
                      options);
}

Test(design, refuses_what_cannot_be_designed_from)
{
    anc_plant *plant = random_plant(1, 1, 1, 4, NULL);
    anc_plant *slow = MAKE(anc_plant, anc_plant_create, white(1, 1), SHAPE(1, 1, 1), white(1, 1),
                           SHAPE(1, 1, 1), 8000, NULL);
    anc_plant *rig =
        MAKE(anc_plant, anc_plant_create, NULL, NULL, white(1, 1), SHAPE(1, 1, 1), RATE, NULL);
    const float *noise = white(200, 2);
    REFUSED(refusal(plant, NULL, floats(100), 100, 1, NULL), ANC_ERR_SILENT, "recording 1",
            "silent", "white noise");
    REFUSED(refusal(plant, NULL, noise, 0, 1, NULL), ANC_ERR_SILENT, "empty");
    REFUSED(refusal(plant, NULL, (float[]){1, NAN}, 2, 1, NULL), ANC_ERR_NONFINITE, "recording 1",
            "frame 1");
    REFUSED(refusal(plant, NULL, noise, 100, 2, NULL), ANC_ERR_MISMATCH, "2 channels",
            "1 reference");
    REFUSED(refusal(plant, slow, noise, 100, 1, NULL), ANC_ERR_MISMATCH, "8000 Hz", "16000 Hz");
    REFUSED(refusal(plant, random_plant(1, 2, 1, 4, NULL), noise, 100, 1, NULL), ANC_ERR_MISMATCH,
            "1 x 2 x 1");
    REFUSED(refusal(rig, NULL, noise, 100, 1, NULL), ANC_ERR_ARGUMENT, "needs primary paths");
    REFUSED(refusal(delay_plant(1, 1, 1, 0, NULL), NULL, noise, 100, 1, NULL), ANC_ERR_SILENT,
            "secondary paths");
    REFUSED(refusal(plant, NULL, noise, 100, 1, with("taps=8 lookahead=8")), ANC_ERR_ARGUMENT,
            "more taps");
}
