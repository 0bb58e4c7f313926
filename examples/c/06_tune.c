/* Tune a Butterworth filter's coefficients on one recording, and save the result.
 *
 *     cc 06_tune.c $(pkg-config --cflags --libs libanc) && ./a.out CLEAN NOISY TUNED.safetensors */
#include <anc/anc.h>
#include <stdio.h>
#include <stdlib.h>

static void check(anc_status status)
{
    if (status != ANC_OK) {
        fprintf(stderr, "%s\n", anc_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    anc_options *reading, *searching;
    anc_result *clean, *noisy, *found;
    check(argc == 4 ? ANC_OK : anc_set_error(ANC_ERR_ARGUMENT, "usage: 06_tune CLEAN NOISY TUNED"));
    check(anc_options_create(&reading));
    check(anc_options_set_number(reading, "mono", 1));
    check(anc_sound_read(&clean, argv[1], reading));
    const int rate = (int)anc_result_number(clean, "rate");
    check(anc_options_set_number(reading, "rate", rate));
    check(anc_sound_read(&noisy, argv[2], reading));

    anc_enhancer *start, *tuned;
    anc_tuner *tuner;
    check(anc_enhancer_create(&start, "iir", rate, 1, 0, NULL));
    check(anc_tuner_create(&tuner, start));
    check(anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, anc_result_floats(clean, "samples"),
                             anc_result_size(clean, "samples", 0),
                             anc_result_floats(noisy, "samples"), NULL,
                             anc_result_size(noisy, "samples", 0)));
    check(anc_options_create(&searching));
    check(anc_options_set_number(searching, "evaluations", 200));
    check(anc_tune(&found, tuner, NULL, searching));
    printf("fitness %.3f untuned, %.3f tuned\n", anc_result_number(found, "baseline"),
           anc_result_number(found, "fitness"));
    check(anc_tuner_enhancer(&tuned, tuner));
    check(anc_save(tuned, argv[3]));

    anc_enhancer_destroy(tuned);
    anc_enhancer_destroy(start);
    anc_tuner_destroy(tuner);
    anc_result_destroy(found);
    anc_result_destroy(noisy);
    anc_result_destroy(clean);
    anc_options_destroy(searching);
    anc_options_destroy(reading);
    return 0;
}
