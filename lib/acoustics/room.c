#include "acoustics/room.h"

#include "acoustics/images.h"
#include "core/error.h"
#include "core/limit.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

#define DEFAULT_T60 0.2
#define SHORTEST_SIDE 1e-3
#define LONGEST_SIDE 1e4

static const anc_option_spec options_table[] = {
    {ANC_OPTION(anc_room_settings, t60, REAL), .unit = "s", .initial = NAN, .max = 1e4,
     .derived = "0.2, unless the absorption is given",
     .description = "Reverberation time; Sabine's formula gives every wall one absorption for it"},
    {ANC_OPTION(anc_room_settings, absorption, ARRAY),
     .description =
         "In place of t60, the share of energy that a wall absorbs, 0 to 1: one value, or "
         "six for x = 0, x = size, y = 0, y = size, the floor and the ceiling"},
    {ANC_RATE_OPTION(anc_room_settings), .initial = 16000, .description = "Sample rate"},
    {ANC_OPTION(anc_room_settings, speed_of_sound, REAL), .unit = "m/s", .initial = 343, .min = 10,
     .max = 2e4, .description = "Speed of sound"},
    {ANC_OPTION(anc_room_settings, high_pass, FLAG), .initial = 1,
     .description = "Apply Allen and Berkley's 100 Hz high-pass, which removes the images' DC"},
    {0},
};

const anc_signature anc_room_signature = {"room", "A shoebox room", {options_table}};

static double sabine_t60(const anc_room *room)
{
    const double volume = room->size[0] * room->size[1] * room->size[2];
    double absorbing_area = 0;
    for (size_t wall = 0; wall < ANC_WALLS; wall++)
        absorbing_area += room->absorption[wall] * volume / room->size[wall / 2];
    return 24 * log(10) * volume / (room->settings.speed_of_sound * absorbing_area);
}

static anc_status absorb_for_t60(anc_room *room)
{
    const double t60 = isnan(room->settings.t60) ? DEFAULT_T60 : room->settings.t60;
    for (size_t wall = 0; wall < ANC_WALLS; wall++)
        room->absorption[wall] = 1;
    const double shortest = sabine_t60(room);
    if (t60 < shortest)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "t60 %g s is too short for a %g x %g x %g m room; the shortest is %.4g s "
                        "(for no reflections, give an absorption of 1)",
                        t60, room->size[0], room->size[1], room->size[2],
                        ceil(shortest * 1e4) / 1e4);
    for (size_t wall = 0; wall < ANC_WALLS; wall++)
        room->absorption[wall] = shortest / t60;
    room->settings.t60 = t60;
    return ANC_OK;
}

static anc_status absorb_as_given(anc_room *room, const anc_entry *given)
{
    if (!isnan(room->settings.t60))
        return ANC_FAIL(ANC_ERR_ARGUMENT, "a room takes t60 or absorption, not both");
    if (given->count != 1 && given->count != ANC_WALLS)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "absorption has %zu values; give one, or one for each of "
                        "the 6 walls",
                        given->count);
    for (size_t wall = 0; wall < ANC_WALLS; wall++) {
        room->absorption[wall] = anc_entry_at(given, wall % given->count);
        if (room->absorption[wall] < 0 || room->absorption[wall] > 1)
            return ANC_FAIL(ANC_ERR_ARGUMENT, "an absorption of %g is impossible; give 0 to 1",
                            room->absorption[wall]);
    }
    room->settings.t60 = sabine_t60(room);
    return ANC_OK;
}

static anc_status build(anc_room *room, const double *size, const anc_options *options)
{
    for (size_t axis = 0; axis < ANC_AXES; axis++)
        if (!(size[axis] >= SHORTEST_SIDE && size[axis] <= LONGEST_SIDE))
            return ANC_FAIL(ANC_ERR_ARGUMENT,
                            "a room's size cannot be %g x %g x %g m; each side must be finite and "
                            "from %g to %g m",
                            size[0], size[1], size[2], SHORTEST_SIDE, LONGEST_SIDE);
    memcpy(room->size, size, sizeof room->size);
    ANC_TRY(anc_options_parse(options, &anc_room_signature, (void *[]){&room->settings}));
    const anc_entry *absorption = room->settings.absorption;
    room->settings.absorption = NULL;
    ANC_TRY(absorption ? absorb_as_given(room, absorption) : absorb_for_t60(room));
    return anc_images_prepare(room);
}

anc_status anc_room_create(anc_room **room, const double *size, const anc_options *options)
{
    ANC_REQUIRE(room);
    ANC_REQUIRE(size);
    anc_room *created = anc_object_create(&anc_room_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    ANC_HAND_OVER(room, created, build(created, size, options));
}

void anc_room_destroy(anc_room *room)
{
    anc_object_release(room);
}

static void release(void *self)
{
    free(((anc_room *)self)->pulse);
}

/* The walls are what defines a room; its t60 stands beside the options, as it was. */
static void describe(const void *self, anc_depth depth, anc_record *record)
{
    (void)depth;
    const anc_room *room = self;
    anc_room_settings settings = room->settings;
    settings.t60 = NAN;
    anc_record_array(record, "size", ANC_VALUE_DOUBLES, 1, (size_t[]){ANC_AXES}, room->size);
    anc_record_real(record, "t60", room->settings.t60);
    anc_settings_record(record, options_table, &settings);
    anc_record_array(record, "options.absorption", ANC_VALUE_DOUBLES, 1, (size_t[]){ANC_WALLS},
                     room->absorption);
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    (void)depth;
    const anc_entry *size, *t60;
    ANC_TRY(anc_record_expect(record, "size", ANC_VALUE_DOUBLES, 1, &size));
    ANC_TRY(anc_record_expect(record, "t60", ANC_VALUE_REAL, 0, &t60));
    if (size->count != ANC_AXES || !(t60->number > 0))
        return ANC_FAIL(ANC_ERR_FORMAT, "its size or t60 is impossible");
    anc_room *room;
    ANC_TRY(anc_room_create(&room, size->data, options));
    room->settings.t60 = t60->number;
    *self = room;
    return ANC_OK;
}

const anc_class anc_room_class = {"room", 1, release, describe, restore};
