#include "support/files.h"
#include "support/loop.h"

TestSuite(storage, .disabled = !HAVE_STORAGE);

static void *reloaded(const void *thing)
{
    OK(anc_save(thing, scratch("thing")));
    void *loaded = MAKE(void, anc_load, scratch("thing"));
    cr_assert_str_eq(anc_kind(loaded), anc_kind(thing));
    OK(anc_save(loaded, scratch("again")));
    cr_assert(file_holds(scratch("again"), read_file(scratch("thing"))));
    return loaded;
}

static anc_plant *full_plant(void)
{
    return random_plant(2, 3, 2, 20,
                        and_floats(with("delay=4 saturation=0.5 limit=0.3"), "feedback",
                                   scaled(white(6 * 9, 1), 6 * 9, 0.1F), 3, SHAPE(3, 2, 9)));
}

Test(storage, a_loaded_room_gives_the_same_responses)
{
    const double size[] = {3, 4, 2}, source[] = {1, 1, 1}, mic[] = {2, 3, 1.5};
    const char *const options[] = {"t60=0.15 rate=8000 high_pass=0",
                                   "absorption=0 speed_of_sound=300"};
    for (size_t n = 0; n < COUNT(options); n++) {
        const anc_room *room = MAKE(anc_room, anc_room_create, size, with("%s", options[n]));
        const anc_result *before = RESULT(anc_room_rir, room, source, mic, 1, with("taps=500"));
        const anc_result *after =
            RESULT(anc_room_rir, reloaded(room), source, mic, 1, with("taps=500"));
        cr_assert(identical(anc_result_floats(before, "responses"),
                            anc_result_floats(after, "responses"), 500));
    }
}

Test(storage, a_loaded_plant_and_controller_run_as_the_originals_do_from_silence)
{
    const anc_plant *plant = full_plant();
    const float *noise = white(1000, 1);
    anc_ctx *controllers[] = {new_controller("fxlms", plant, with("taps=21 leak=1e-4 guard=0")),
                              fixed_controller(plant, white(60, 2), 10, with("limit=0.2"))};
    for (size_t c = 0; c < COUNT(controllers); c++) {
        float before[1000], after[1000];
        close_loop(controllers[c], plant, noise, before, 333);
        anc_ctx *loaded = reloaded(controllers[c]);
        OK(anc_ctx_reset(controllers[c], true));
        close_loop(controllers[c], plant, noise, before, 500);
        close_loop(loaded, reloaded(plant), noise, after, 500);
        cr_assert(identical(before, after, 1000));
    }
}

Test(storage, every_changed_byte_and_every_truncation_is_refused_by_name)
{
    const contents file = read_file(STORED_DIR "/plant-1.safetensors");
    const char *path = scratch("damaged");
    void *thing = NULL;
    for (size_t at = 0; at < file.size; at++) {
        write_file(path, file.bytes, at);
        REFUSED(anc_load(&thing, path), ANC_ERR_FORMAT, path);
        const unsigned char change = (unsigned char)(1U << at % 8);
        file.bytes[at] ^= change;
        write_file(path, file.bytes, file.size);
        REFUSED(anc_load(&thing, path), ANC_ERR_FORMAT, path);
        file.bytes[at] ^= change;
    }
    write_file(path, file.bytes, file.size + 1);
    REFUSED(anc_load(&thing, path), ANC_ERR_FORMAT, path, "checksum");
    cr_assert(thing == NULL);
}

Test(storage, a_newer_file_or_one_of_another_kind_is_refused_as_such)
{
    static const char key[] = "\"format_version\":\"";
    const contents file = read_file(STORED_DIR "/plant-1.safetensors");
    anc_plant *plant;
    anc_ctx *controller;
    find_text(file, key)[sizeof key - 1] = '9';
    write_file(scratch("newer"), file.bytes, file.size);
    REFUSED(anc_plant_load(&plant, scratch("newer")), ANC_ERR_FORMAT, "format version 9",
            "newer than", "upgrade");
    REFUSED(anc_ctx_load(&controller, STORED_DIR "/plant-1.safetensors"), ANC_ERR_FORMAT,
            "a plant, not a controller");
    REFUSED(anc_plant_load(&plant, scratch("absent")), ANC_ERR_IO, "absent", "No such file");
}

Test(storage, a_full_disk_leaves_the_old_file_whole)
{
    const char *path = scratch("plant");
    OK(anc_save(random_plant(1, 1, 1, 4, NULL), path));
    const contents old = read_file(path);
    const anc_plant *larger = random_plant(1, 1, 1, 4000, NULL);
    limit_file_size(old.size);
    const anc_status status = anc_save(larger, path);
    unlimit_file_size();
    REFUSED(status, ANC_ERR_IO, path, "too large");
    cr_assert(file_holds(path, old) && scratch_count() == 1);
}

Test(storage, what_cannot_be_kept_is_refused)
{
    REFUSED(anc_save(MAKE(anc_stream, anc_stream_create, full_plant()), scratch("a")),
            ANC_ERR_ARGUMENT, "stream cannot be saved");
    REFUSED(anc_save(new_controller("custom", full_plant(), NULL), scratch("a")), ANC_ERR_ARGUMENT,
            "custom", "fixed");
    cr_assert(scratch_count() == 0);
}
