/* Score recordings against the clean speech that they came from.
 *
 *     cc 04_score.c $(pkg-config --cflags --libs libanc) && ./a.out CLEAN DEGRADED... */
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

/* The clean signal is analysed once. A codec's or an enhancer's latency will be taken out. */
static metric_ctx *make_scorer(const anc_result *clean)
{
    anc_result *build;
    anc_options *options;
    metric_ctx *scorer;
    check(anc_build_info(&build));
    const char *names = anc_result_number(build, "features.pesq") > 0
                            ? "stoi si_sdr llr pesq_nb covl"
                            : "stoi si_sdr llr";
    check(anc_options_create(&options));
    check(anc_options_set_number(options, "align", 1));
    check(anc_metric_create(&scorer, anc_result_floats(clean, "samples"),
                            anc_result_size(clean, "samples", 0),
                            anc_result_size(clean, "samples", 1),
                            (int)anc_result_number(clean, "rate"), names, options));
    anc_options_destroy(options);
    anc_result_destroy(build);
    return scorer;
}

static void print_scores(metric_ctx *scorer, const char *path, const anc_options *reading)
{
    anc_result *sound, *scores;
    check(anc_sound_read(&sound, path, reading));
    check(anc_metric_score(&scores, scorer, anc_result_floats(sound, "samples"),
                           anc_result_size(sound, "samples", 0),
                           anc_result_size(sound, "samples", 1)));
    printf("%s:", path);
    for (size_t n = 0; anc_result_name(scores, n); n++) {
        const char *name = anc_result_name(scores, n);
        printf(" %s %.3f", name, *anc_result_doubles(scores, name));
    }
    printf("\n");
    anc_result_destroy(scores);
    anc_result_destroy(sound);
}

int main(int argc, char **argv)
{
    anc_result *clean;
    anc_options *reading;
    check(argc > 2 ? ANC_OK : anc_set_error(ANC_ERR_ARGUMENT, "usage: 04_score CLEAN DEGRADED..."));
    check(anc_sound_read(&clean, argv[1], NULL));
    check(anc_options_create(&reading));
    check(anc_options_set_number(reading, "rate", anc_result_number(clean, "rate")));
    metric_ctx *scorer = make_scorer(clean);
    for (int n = 2; n < argc; n++)
        print_scores(scorer, argv[n], reading);

    anc_metric_destroy(scorer);
    anc_options_destroy(reading);
    anc_result_destroy(clean);
    return 0;
}
