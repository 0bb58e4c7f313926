/* Run FxLMS in blocks, as in an audio callback; save what it learned, and start again from that.
 * It writes controller.safetensors.
 *
 *     cc 02_stream.c $(pkg-config --cflags --libs libanc) && ./a.out */
#include <anc/anc.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 16000, SECONDS = 2, FRAMES = SECONDS * RATE, BLOCK = 32 };

static void check(anc_status status)
{
    if (status != ANC_OK) {
        fprintf(stderr, "%s\n", anc_last_error());
        exit(EXIT_FAILURE);
    }
}

static anc_plant *make_plant(int delay)
{
    const double size[] = {3, 4, 2};
    const double source[] = {1.5, 1, 1}, speaker[] = {1.5, 2.5, 1}, mic[] = {1.5, 3, 1};
    anc_options *options;
    anc_room *room;
    anc_plant *plant;
    check(anc_options_create(&options));
    check(anc_options_set_number(options, "taps", 512));
    check(anc_options_set_number(options, "delay", delay));
    check(anc_room_create(&room, size, NULL));
    check(anc_room_plant(&plant, room, source, 1, speaker, 1, mic, 1, options));
    anc_room_destroy(room);
    anc_options_destroy(options);
    return plant;
}

static void print_nmse(const char *name, const float *disturbance, const float *error)
{
    metric_ctx *scorer;
    anc_result *scores;
    check(anc_metric_create(&scorer, disturbance, FRAMES, 1, RATE, "nmse", NULL));
    check(anc_metric_score(&scores, scorer, error, FRAMES, 1));
    printf("%s: NMSE %.2f dB, look-ahead 0\n", name, anc_result_doubles(scores, "nmse")[0]);
    anc_result_destroy(scores);
    anc_metric_destroy(scorer);
}

static void play(const char *name, const anc_plant *air, anc_ctx *controller, const float *noise)
{
    static float disturbance[FRAMES], error[FRAMES];
    float output[BLOCK] = {0};
    anc_stream *stream; /* stands in for the room and the sound card */
    check(anc_stream_create(&stream, air));
    for (size_t now = 0; now < FRAMES; now += BLOCK) {
        check(anc_stream_process(stream, noise + now, output, error + now, BLOCK));
        /* The whole audio callback. It never allocates, locks or does I/O. */
        check(anc_ctx_process(controller, noise + now, error + now, output, BLOCK));
    }

    check(anc_stream_reset(stream));
    check(anc_stream_process(stream, noise, NULL, disturbance, FRAMES));
    print_nmse(name, disturbance, error);
    anc_stream_destroy(stream);
}

int main(void)
{
    /* A sound card plays each block of output during the next one. The controller must know that
     * delay. */
    anc_plant *air = make_plant(0), *estimate = make_plant(BLOCK);
    anc_result *sound;
    check(anc_noise(&sound, "machine", 2 * SECONDS, NULL));
    const float *noise = anc_result_floats(sound, "samples");

    anc_ctx *fresh, *loaded;
    check(anc_ctx_create(&fresh, "fxlms", estimate, NULL));
    play("fresh", air, fresh, noise);
    check(anc_save(fresh, "controller.safetensors"));
    check(anc_ctx_load(&loaded, "controller.safetensors"));
    play("loaded", air, loaded, noise + FRAMES);

    anc_ctx_destroy(loaded);
    anc_ctx_destroy(fresh);
    anc_result_destroy(sound);
    anc_plant_destroy(estimate);
    anc_plant_destroy(air);
    return 0;
}
