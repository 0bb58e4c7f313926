/* The tuner from C. */
#include "support/signals.h"

enum { FRAMES = 3000 };

static anc_tuner *tuner_for(const char *method, size_t references, const anc_options *options)
{
    const anc_enhancer *start =
        MAKE(anc_enhancer, anc_enhancer_create, method, RATE, 1, references, options);
    return MAKE(anc_tuner, anc_tuner_create, start);
}

static anc_status power_left(void *user, const float *output, const float *clean, size_t frames,
                             size_t channels, double *value)
{
    (void)user;
    *value = clean ? NAN : energy(output, frames, channels);
    return ANC_OK;
}

Test(tune, finds_the_path_from_an_objective_alone_on_any_threads)
{
    const float *noise = white(FRAMES, 1);
    anc_tuner *tuner = tuner_for("nlms", 1, with("taps=2"));
    OK(anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, NULL, 0, scaled(noise, FRAMES, 0.5F), noise,
                          FRAMES));
    OK(anc_tuner_set_range(tuner, "coefficients", -1, 1));
    OK(anc_tuner_set_measure(tuner, power_left, NULL));
    double fitness[2];
    for (int threads = 1; threads <= 2; threads++) {
        anc_options *options =
            and_floats(with("threads=%d", threads), "start", floats(2), 1, SHAPE(2));
        fitness[threads - 1] =
            anc_result_number(RESULT(anc_tune, tuner, "pso", options), "fitness");
    }
    cr_assert(fitness[0] == fitness[1]);
    const anc_result *about = RESULT(anc_describe, MAKE(anc_enhancer, anc_tuner_enhancer, tuner));
    NEAR(anc_result_floats(about, "coefficients")[0], 0.5, 1e-3);
    NEAR(anc_result_floats(about, "coefficients")[1], 0, 1e-3);
}

Test(tune, gives_a_controller_that_scores_as_it_says)
{
    const anc_plant *plant = delay_plant(9, 1, 2, 0.5F, NULL);
    const float *noise = white(FRAMES, 1);
    anc_tuner *tuner = MAKE(anc_tuner, anc_tuner_create,
                            new_controller("fxlms", plant, with("taps=16 step=1e-4")));
    anc_ctx *controller;
    anc_enhancer *enhancer;
    REFUSED(anc_tuner_controller(&controller, tuner), ANC_ERR_ARGUMENT, "has not tuned");
    REFUSED(anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, NULL, 0, noise, NULL, FRAMES),
            ANC_ERR_ARGUMENT, "on noises");
    OK(anc_tuner_add_noise(tuner, ANC_CASE_TRAINING, plant, noise, FRAMES, 1));
    const anc_result *found = RESULT(anc_tune, tuner, NULL, with("evaluations=30"));
    const anc_result *run = RESULT(anc_simulate, plant, MAKE(anc_ctx, anc_tuner_controller, tuner),
                                   noise, FRAMES, 1, NULL);
    NEAR(anc_result_number(found, "fitness"), *anc_result_doubles(run, "nmse"), 1e-6);
    cr_assert(anc_result_number(found, "fitness") < anc_result_number(found, "baseline") - 10);
    REFUSED(anc_tuner_enhancer(&enhancer, tuner), ANC_ERR_ARGUMENT, "has not tuned an enhancer");
}

Test(tune, refuses_what_has_nothing_to_tune)
{
    anc_plant *plant = delay_plant(9, 1, 2, 0.5F, NULL);
    anc_tuner *tuner;
    anc_result *result;
    REFUSED(anc_tuner_create(&tuner, plant), ANC_ERR_ARGUMENT, "not a plant");
    REFUSED(anc_tuner_create(&tuner, new_controller("fixed", plant, NULL)), ANC_ERR_ARGUMENT,
            "no options");
    tuner = tuner_for("rls", 1, with("taps=4"));
    REFUSED(anc_tune(&result, tuner, NULL, NULL), ANC_ERR_ARGUMENT, "nothing to tune on");
    const float *noise = white(FRAMES, 1);
    OK(anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, noise, FRAMES, noise, noise, FRAMES));
    OK(anc_tuner_add_metric(tuner, "snr", 1));
    OK(anc_tuner_set_range(tuner, "coefficients", NAN, NAN));
    REFUSED(anc_tune(&result, tuner, NULL, NULL), ANC_ERR_ARGUMENT, "those of nlms");
}
