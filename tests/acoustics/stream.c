#include "support/signals.h"

static anc_stream *new_stream(const anc_plant *plant)
{
    return MAKE(anc_stream, anc_stream_create, plant);
}

static float *play(anc_stream *stream, const float *noise, const float *output, size_t frames)
{
    float *error = floats(frames * anc_plant_mics(anc_stream_plant(stream)));
    OK(anc_stream_process(stream, noise, output, error, frames));
    return error;
}

Test(stream, equals_direct_convolution_however_it_is_cut)
{
    const size_t cases[][5] = {{1, 1, 1, 1, 0},    {1, 1, 1, 1, 1},   {2, 3, 5, 33, 0},
                               {3, 2, 1, 130, 77}, {1, 2, 2, 801, 0}, {1, 1, 1, 9, 1500},
                               {64, 64, 2, 3, 1}};
    const size_t frames = 2500;
    for (size_t c = 0; c < COUNT(cases); c++) {
        const size_t i = cases[c][0], j = cases[c][1], k = cases[c][2], delay = cases[c][4];
        const anc_plant *plant = random_plant(i, j, k, cases[c][3], with("delay=%zu", delay));
        const float *noise = white(frames * i, 1), *output = white(frames * j, 2);
        double *expected = add_path(doubles(frames * k), plant, ANC_PATH_PRIMARY, 0, noise, frames);
        add_path(expected, plant, ANC_PATH_SECONDARY, delay, output, frames);
        const float *whole = play(new_stream(plant), noise, output, frames);
        CLOSE(whole, expected, frames * k, -120);

        anc_stream *stream = new_stream(plant);
        for (size_t done = 0, run; done < frames; done += run) {
            run = next_cut(done, frames, 1);
            cr_assert(identical(play(stream, noise + done * i, output + done * j, run),
                                whole + done * k, run * k),
                      "case %zu, frame %zu", c, done);
        }
    }
}

/* The reference that a loop around the stream hears, with the given output. */
static float *hear(anc_stream *stream, const float *noise, const float *output, size_t frames,
                   bool by_frame)
{
    const size_t i = anc_plant_references(anc_stream_plant(stream)),
                 j = anc_plant_speakers(anc_stream_plant(stream));
    float *reference = floats(frames * i);
    for (size_t done = 0, run; done < frames; done += run) {
        run = by_frame ? 1 : next_cut(done, frames, 2);
        run = run < anc_stream_block(stream) ? run : anc_stream_block(stream);
        OK(anc_stream_reference(stream, noise + done * i, reference + done * i, run));
        play(stream, noise + done * i, output + done * j, run);
    }
    return reference;
}

Test(stream, the_reference_hears_earlier_output_through_the_feedback)
{
    /* Taps, leading zeros, delay and the block that follows from them. */
    const size_t cases[][4] = {{60, 0, 0, 1},      {60, 0, 1, 1},       {60, 9, 0, 9},
                               {60, 9, 30, 39},    {1, 0, 5, 5},        {60, 0, 700, 256},
                               {400, 300, 0, 256}, {300, 200, 100, 256}};
    const size_t frames = 1500;
    const float *noise = white(frames * 2, 1), *output = white(frames * 3, 2);
    for (size_t c = 0; c < COUNT(cases); c++) {
        const size_t taps = cases[c][0], delay = cases[c][2];
        float *paths = responses(6, taps, 3);
        for (size_t p = 0; p < 6; p++)
            memset(paths + p * taps, 0, cases[c][1] * sizeof *paths);
        const anc_plant *plant = random_plant(
            2, 3, 1, 8,
            and_floats(with("delay=%zu", delay), "feedback", paths, 3, SHAPE(3, 2, taps)));
        for (size_t p = 0; p < 6 && delay == 0; p++)
            paths[p * taps] = 0;
        double *expected =
            add_filtered(doubles(frames * 2), paths, SHAPE(3, 2, taps), delay, output, frames);
        for (size_t n = 0; n < frames * 2; n++)
            expected[n] += noise[n];
        cr_assert(anc_stream_block(new_stream(plant)) == cases[c][3], "case %zu", c);
        const float *heard = hear(new_stream(plant), noise, output, frames, false);
        CLOSE(heard, expected, frames * 2, -120);
        cr_assert(
            identical(heard, hear(new_stream(plant), noise, output, frames, true), frames * 2));
    }
}

Test(stream, the_reference_is_not_known_past_the_block)
{
    const anc_plant *plant = random_plant(
        1, 1, 1, 8, and_floats(with("delay=4"), "feedback", white(8, 1), 3, SHAPE(1, 1, 8)));
    REFUSED(anc_stream_reference(new_stream(plant), floats(5), floats(5), 5), ANC_ERR_ARGUMENT,
            "4 frames ahead", "block");
    cr_assert(anc_stream_block(new_stream(random_plant(1, 1, 1, 8, NULL))) == 0x7fffffff);
}

Test(stream, the_loudspeaker_clips_and_then_follows_the_integral_of_a_gaussian)
{
    enum { FRAMES = 100, STEPS = 2000 };
    const double eta_squared = 0.3;
    const float *output = scaled(white(FRAMES, 1), FRAMES, 4);
    double expected[FRAMES] = {0};
    for (size_t n = 0; n < FRAMES; n++) {
        const double step = fmax(-1.25, fmin(1.25, output[n])) / STEPS;
        for (int s = 0; s < STEPS; s++)
            expected[n] += step * exp(-pow((s + 0.5) * step, 2) / (2 * eta_squared));
    }
    const anc_plant *plant = delay_plant(0, 1, 0, 1, with("saturation=%g limit=1.25", eta_squared));
    CLOSE(play(new_stream(plant), NULL, output, FRAMES), expected, FRAMES, -120);
}

Test(stream, a_bad_sample_counts_as_zero_and_is_reported)
{
    const anc_plant *plant = random_plant(1, 1, 1, 40, NULL);
    float *noise = white(200, 1), *output = white(200, 2), error[200];
    noise[50] = NAN, output[90] = -INFINITY, output[199] = 1e20F;
    REFUSED(anc_stream_process(new_stream(plant), noise, output, error, 200), ANC_ERR_NONFINITE,
            "counted as zero");
    noise[50] = output[90] = output[199] = 0;
    cr_assert(identical(error, play(new_stream(plant), noise, output, 200), 200));
}

Test(stream, reset_returns_to_silence_and_a_copy_carries_on)
{
    const anc_plant *plant = random_plant(
        1, 1, 2, 900, and_floats(with("delay=7"), "feedback", white(50, 1), 3, SHAPE(1, 1, 50)));
    const float *noise = white(1001, 1), *output = white(1001, 2);
    anc_stream *stream = new_stream(plant);
    const float *first = play(stream, noise, output, 1001);
    anc_stream *copy = MAKE(void, anc_copy, stream);
    cr_assert(identical(hear(copy, noise, output, 100, false),
                        hear(stream, noise, output, 100, false), 100));
    cr_assert(identical(play(copy, noise, output, 1001), play(stream, noise, output, 1001), 2002));
    OK(anc_stream_reset(stream));
    cr_assert(identical(play(stream, noise, output, 1001), first, 2002));
}

Test(stream, a_rig_cannot_play_a_noise)
{
    const anc_plant *rig =
        MAKE(anc_plant, anc_plant_create, NULL, NULL, white(4, 1), SHAPE(1, 1, 4), RATE, NULL);
    REFUSED(anc_stream_process(new_stream(rig), floats(1), NULL, floats(1), 1), ANC_ERR_ARGUMENT,
            "needs primary paths");
}
