/* For ThreadSanitizer, which Criterion cannot run under. Threads with handles of their own share
 * all that may be shared, and must get what one thread gets. With the argument "race", two of them
 * share a controller, which must be reported. */
#include <anc/anc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 3, FRAMES = 16000, BLOCK = 100, TAPS = 64 };

static const double source[] = {1, 1, 1}, speaker[] = {1, 2, 1}, mics[] = {1, 3, 1, 2, 3, 1};
static anc_room *room;
static anc_plant *plant;
static anc_model *model;
static anc_sampler *clips;
static anc_options *two_threads, *neural;
static const float *noise;
static const char *folder;

static void check(anc_status status)
{
    if (status != ANC_OK) {
        (void)fprintf(stderr, "%s\n", anc_last_error());
        abort();
    }
}

static anc_options *one_option(const char *name, double value)
{
    anc_options *options;
    check(anc_options_create(&options));
    check(anc_options_set_number(options, name, value));
    return options;
}

/* Gives the first value of an array or a number, and destroys the result. */
static double taken(anc_result *result, const char *name)
{
    const double *values = anc_result_doubles(result, name);
    const double value = values ? *values : anc_result_number(result, name);
    anc_result_destroy(result);
    return value;
}

static double control(const char *path)
{
    double sum = 0;
    anc_result *result;
    anc_plant *own;
    anc_ctx *controller;
    check(anc_room_plant(&own, room, source, 1, speaker, 1, mics, 2, two_threads));
    check(anc_design(&controller, &own, 1, &noise, (size_t[]){FRAMES}, 1, 1, two_threads));
    check(anc_save(controller, path));
    anc_ctx_destroy(controller);
    const char *const names[] = {NULL, "auto", "fxlms", "frequency_fxlms", "neural"};
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        check(n ? anc_ctx_create(&controller, names[n], plant, n == 4 ? neural : NULL)
                : anc_ctx_load(&controller, path));
        check(
            anc_simulate(&result, n ? plant : own, controller, noise, FRAMES / 2, 1, two_threads));
        sum += taken(result, "nmse");
        anc_ctx_destroy(controller);
    }
    anc_plant_destroy(own);
    check(anc_train_gradients(&result, model, clips, 0, two_threads));
    return sum + taken(result, "loss");
}

static double speech(const char *path)
{
    anc_result *enhanced, *read, *result;
    check(anc_enhance(&enhanced, NULL, noise, FRAMES, 1, NULL, 0, 16000, NULL));
    check(anc_sound_write(path, anc_result_floats(enhanced, "samples"), FRAMES, 1, 16000, NULL));
    anc_options *slower = one_option("rate", 8000);
    check(anc_sound_read(&read, path, slower));
    const float *heard = anc_result_floats(enhanced, "samples");
    check(anc_metric_batch(&result, (const float *[]){noise, heard, heard, noise},
                           (size_t[]){FRAMES, FRAMES, FRAMES, FRAMES}, (size_t[]){1, 1, 1, 1}, 2,
                           16000, "stoi pesq_nb llr", two_threads));
    anc_destroy(slower);
    anc_destroy(read);
    anc_destroy(enhanced);
    return taken(result, "stoi");
}

static double tuning(void)
{
    anc_enhancer *start;
    anc_tuner *tuner;
    anc_result *result;
    anc_options *options = one_option("evaluations", 12);
    check(anc_options_set_number(options, "threads", 2));
    check(anc_enhancer_create(&start, "wiener", 16000, 1, 0, NULL));
    check(anc_tuner_create(&tuner, start));
    check(anc_tuner_add_pair(tuner, ANC_CASE_TRAINING, noise, FRAMES, noise, NULL, FRAMES));
    check(anc_tuner_add_metric(tuner, "segsnr", 1));
    check(anc_tune(&result, tuner, "pso", options));
    anc_destroy(tuner);
    anc_destroy(start);
    anc_destroy(options);
    return taken(result, "fitness");
}

static void *work(void *outcome)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%p.wav", folder, outcome);
    const double controlled = control(path);
    *(double *)outcome = controlled + speech(path) + tuning();
    (void)remove(path);
    return NULL;
}

static atomic_bool is_over;

static void *stream(void *controller)
{
    float output[BLOCK];
    while (!atomic_load_explicit(&is_over, memory_order_relaxed))
        check(anc_ctx_process(controller, noise, noise, output, BLOCK));
    return NULL;
}

/* While audio runs, another thread may make offers and nothing else. */
static void change_while_streaming(int races)
{
    anc_ctx *controller;
    pthread_t audio;
    anc_options *options = one_option("taps", TAPS);
    check(anc_options_set_number(options, "slack", 0.01));
    check(anc_ctx_create(&controller, "fixed", plant, options));
    pthread_create(&audio, NULL, stream, controller);
    for (size_t n = 0; n < 10; n++) {
        check(anc_ctx_offer(controller, plant, noise + n, TAPS));
        while (anc_ctx_is_changing(controller))
            if (races)
                check(anc_ctx_set_option(controller, "limit", 1));
    }
    is_over = 1;
    pthread_join(audio, NULL);
    anc_destroy(controller);
    anc_destroy(options);
}

int main(int argc, char **argv)
{
    anc_result *sound;
    anc_options *few = one_option("clip_seconds", 0.2);
    folder = argv[1];
    two_threads = one_option("threads", 2);
    check(anc_noise(&sound, "machine", 1, NULL));
    noise = anc_result_floats(sound, "samples");
    check(anc_room_create(&room, (double[]){3, 4, 2}, NULL));
    check(anc_room_plant(&plant, room, source, 1, speaker, 1, mics, 1, NULL));
    check(anc_model_bundled(&model));
    check(anc_options_create(&neural));
    check(anc_options_set_handles(neural, "model", (void *[]){model}, 1));
    check(anc_sampler_create(&clips, &plant, 1, &noise, (size_t[]){FRAMES}, 1, 1, few));

    change_while_streaming(argc > 2 && strcmp(argv[2], "race") == 0);
    pthread_t threads[THREADS];
    double together[THREADS], alone;
    for (size_t n = 0; n < THREADS; n++)
        pthread_create(&threads[n], NULL, work, &together[n]);
    for (size_t n = 0; n < THREADS; n++)
        pthread_join(threads[n], NULL);
    work(&alone);
    int differ = 0;
    for (size_t n = 0; n < THREADS; n++)
        differ |= together[n] != alone;
    printf("%s: %.17g\n", differ ? "The threads' results differ from" : "Every thread gets", alone);
    return differ;
}
