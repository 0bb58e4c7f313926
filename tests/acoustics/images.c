/* Room responses against the image method as written: every image pays for its whole sinc. */
#include "support/signals.h"

typedef struct {
    double size[3], source[3], mic[3], absorption[6];
    int rate;
    size_t taps;
} scene;

/* Image m along an axis has met |m| walls. Gives its offset from the microphone. */
static double image_offset(const scene *room, size_t axis, int m, double *gain)
{
    const int mirrored = m & 1, cell = (m + mirrored) / 2;
    *gain *= pow(sqrt(1 - room->absorption[2 * axis]), abs(cell - mirrored)) *
             pow(sqrt(1 - room->absorption[2 * axis + 1]), abs(cell));
    return (1 - 2 * mirrored) * room->source[axis] + 2 * cell * room->size[axis] - room->mic[axis];
}

static void add_image(double *response, const scene *room, double metres, double gain)
{
    const double delay = metres * room->rate / 343, half = round(0.004 * room->rate);
    for (int n = 1; delay < (double)room->taps && n <= 2 * half; n++) {
        const double tap = floor(delay) - half + n;
        const double t = tap - delay, sinc = t == 0 ? 1 : sin(PI * t) / (PI * t);
        if (tap >= 0 && tap < (double)room->taps)
            response[(size_t)tap] +=
                gain / (4 * PI * metres) * sinc * (0.5 + 0.5 * cos(PI * t / half));
    }
}

static double *image_sum(const scene *room)
{
    double *response = doubles(room->taps);
    int most[3];
    for (size_t axis = 0; axis < 3; axis++)
        most[axis] = (int)((double)room->taps * 343 / room->rate / room->size[axis]) + 2;
    for (int x = -most[0]; x <= most[0]; x++) {
        for (int y = -most[1]; y <= most[1]; y++) {
            for (int z = -most[2]; z <= most[2]; z++) {
                double gain = 1, metres = image_offset(room, 0, x, &gain);
                metres = hypot(metres, image_offset(room, 1, y, &gain));
                metres = hypot(metres, image_offset(room, 2, z, &gain));
                add_image(response, room, metres, gain);
            }
        }
    }
    return response;
}

/* Allen and Berkley's, in direct form I. */
static double *high_passed(const double *x, const scene *room)
{
    const double w = 2 * PI * 100 / room->rate, r = exp(-w);
    double *y = doubles(room->taps);
    for (size_t n = 0; n < room->taps; n++)
        y[n] = x[n] + (n > 0 ? 2 * r * cos(w) * y[n - 1] - (1 + r) * x[n - 1] : 0) +
               (n > 1 ? r * x[n - 2] - r * r * y[n - 2] : 0);
    return y;
}

static const float *respond(const scene *room, const anc_options *options)
{
    const anc_room *shoebox = MAKE(anc_room, anc_room_create, room->size, options);
    return anc_result_floats(
        RESULT(anc_room_rir, shoebox, room->source, room->mic, 1, with("taps=%zu", room->taps)),
        "responses");
}

static void check(const scene *room)
{
    const double *expected = image_sum(room);
    for (int filtered = 0; filtered < 2; filtered++) {
        anc_options *options = with("rate=%d high_pass=%d", room->rate, filtered);
        OK(anc_options_set_doubles(options, "absorption", room->absorption, 1, SHAPE(6)));
        CLOSE(respond(room, options), filtered ? high_passed(expected, room) : expected, room->taps,
              -80);
    }
}

Test(images, match_the_plain_sum_at_every_rate_with_unlike_walls)
{
    const int rates[] = {1000, 8000, 11025, 16000, 44100, 96000};
    for (size_t r = 0; r < COUNT(rates); r++)
        check(&(scene){{4.1, 3.3, 2.6},
                       {1.1, 0.7, 1.9},
                       {3.2, 2.4, 0.8},
                       {0.1, 0.5, 0.25, 0.9, 0.05, 0.6},
                       rates[r],
                       (size_t)rates[r] / 20 + 1});
}

Test(images, match_the_plain_sum_for_points_on_walls_and_in_corners)
{
    check(&(scene){{3, 4, 2}, {0, 1, 2}, {3, 2.5, 0.4}, {0.2, 0.3, 0.4, 0.5, 0.6, 0.7}, RATE, 900});
    check(&(scene){{3, 4, 2}, {0, 0, 0}, {3, 4, 2}, {0.2, 0.3, 0.4, 0.5, 0.6, 0.7}, RATE, 900});
    check(&(scene){{3, 4, 2}, {3, 4, 2}, {3, 4, 1}, {0.2, 0.3, 0.4, 0.5, 0.6, 0.7}, RATE, 900});
}

Test(images, match_the_plain_sum_for_walls_that_absorb_all_or_nothing)
{
    check(&(scene){{3, 4, 2}, {1, 1, 1}, {2, 3, 1.5}, {1, 0, 0, 1, 0, 0}, RATE, 1000});
    check(&(scene){{3, 4, 2}, {1, 1, 1}, {2, 3, 1.5}, {1, 1, 1, 1, 1, 1}, RATE, 300});
    check(&(scene){{3, 4, 2}, {1, 1, 1}, {2, 3, 1.5}, {0}, RATE, 1000});
}

Test(images, match_the_plain_sum_in_a_duct_and_at_close_range)
{
    check(&(scene){
        {6, 0.3, 0.25}, {1, 0.1, 0.1}, {2, 0.2, 0.15}, {0.9, 0.9, 0.1, 0.1, 0.2, 0.2}, 8000, 150});
    check(&(scene){{3, 4, 2}, {1, 1, 1}, {1.002, 1, 1}, {0.3, 0.3, 0.3, 0.3, 0.3, 0.3}, RATE, 9});
}

Test(images, a_t60_gives_every_wall_sabines_absorption)
{
    const double a = 24 * log(10) * 24 / (343 * 52 * 0.3);
    const scene room = {{3, 4, 2}, {1.5, 1, 1}, {1.5, 3, 1}, {a, a, a, a, a, a}, RATE, 1500};
    CLOSE(respond(&room, with("t60=0.3")), high_passed(image_sum(&room), &room), room.taps, -80);
}

Test(images, a_whole_delay_in_free_field_is_one_tap)
{
    const scene room = {{3, 4, 2}, {1, 1, 1}, {1, 3, 1}, .taps = 200};
    double expected[200] = {[80] = 1 / (8 * PI)};
    CLOSE(respond(&room, with("absorption=1 high_pass=0 speed_of_sound=400")), expected, 200, -80);
}
