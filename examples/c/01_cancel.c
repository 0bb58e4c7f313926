/* Cancel a noise in a simulated room, with FxLMS and with a designed filter.
 *
 *     cc 01_cancel.c $(pkg-config --cflags --libs libanc) && ./a.out [NOISE_FILE] */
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

/* A room has a T60 of 0.2 s and a rate of 16 kHz, unless its options say otherwise. */
static anc_plant *make_plant(const anc_options *options)
{
    const double size[] = {3, 4, 2};
    const double source[] = {1.5, 1, 1}, speaker[] = {1.5, 2.5, 1}, mic[] = {1.5, 3, 1};
    anc_room *room;
    anc_plant *plant;
    check(anc_room_create(&room, size, NULL));
    check(anc_room_plant(&plant, room, source, 1, speaker, 1, mic, 1, options));
    anc_room_destroy(room);
    return plant;
}

static anc_result *get_noise(const char *path, int rate)
{
    anc_options *options;
    anc_result *sound;
    check(anc_options_create(&options));
    check(anc_options_set_number(options, "rate", rate));
    if (path) {
        check(anc_options_set_number(options, "mono", 1));
        check(anc_sound_read(&sound, path, options));
    } else {
        check(anc_noise(&sound, "machine", 6, options));
    }
    anc_options_destroy(options);
    return sound;
}

static void score(const char *name, const anc_plant *plant, anc_ctx *controller, const float *noise,
                  size_t frames)
{
    anc_result *run;
    check(anc_simulate(&run, plant, controller, noise, frames, 1, NULL));
    printf("%s: NMSE %.2f dB, look-ahead %g\n", name, anc_result_doubles(run, "nmse")[0],
           anc_result_number(run, "lookahead"));
    anc_result_destroy(run);
}

int main(int argc, char **argv)
{
    anc_options *options;
    check(anc_options_create(&options));
    check(anc_options_set_number(options, "taps", 512));
    anc_plant *plant = make_plant(options);

    anc_result *sound = get_noise(argc > 1 ? argv[1] : NULL, anc_plant_rate(plant));
    const float *noise = anc_result_floats(sound, "samples");
    const size_t frames = anc_result_size(sound, "samples", 0), half = frames / 2;

    /* Design on the first half, and score on the second, which neither controller has heard. */
    anc_ctx *fxlms, *designed;
    check(anc_ctx_create(&fxlms, "fxlms", plant, options));
    check(anc_design(&designed, &plant, 1, &noise, &half, 1, 1, options));
    score("fxlms", plant, fxlms, noise + half, frames - half);
    score("designed", plant, designed, noise + half, frames - half);

    anc_ctx_destroy(designed);
    anc_ctx_destroy(fxlms);
    anc_result_destroy(sound);
    anc_plant_destroy(plant);
    anc_options_destroy(options);
    return 0;
}
