#include "support/files.h"
#include "support/signals.h"

#include "core/cpu.h"

#include <stdlib.h>

Test(build_info, the_tier_is_the_best_that_the_environment_allows)
{
    const char *cap = getenv("ANC_SIMD"), *best = anc_tier_name(anc_tier_supported());
    const bool capped = cap && (strcmp(cap, "baseline") == 0 ||
                                (strcmp(cap, "avx2") == 0 && strcmp(best, "avx512") == 0));
    anc_result *info;
    OK(anc_build_info(&info));
    cr_assert_str_eq(anc_result_text(keep_result(info), "simd"), capped ? cap : best);
    cr_assert_str_eq(anc_result_text(info, "version"), PACKAGE_VERSION);
}

/* Also checks what the build says of itself. */
static anc_status status_with(const char *feature, bool built)
{
    anc_result *info;
    OK(anc_build_info(&info));
    cr_assert(anc_result_number(keep_result(info), feature) == built);
    return built ? ANC_OK : ANC_ERR_MISSING;
}

Test(build_info, sound_files_work_or_name_the_missing_library)
{
    const anc_status status = status_with("features.sound_files", HAVE_SNDFILE);
    const char *library = status ? "libsndfile" : "", *path = scratch("a.wav");
    anc_result *result = NULL;
    write_file(path, "old", 3);
    REFUSED(anc_sound_write(path, floats(1), 1, 1, RATE, NULL), status, library);
    REFUSED(anc_sound_read(&result, path, NULL), status, library);
    cr_assert(scratch_count() == 1 && !strstr(anc_last_error(), "damaged"));
    anc_result_destroy(result);
}

Test(build_info, resampling_works_or_names_the_missing_library)
{
    const anc_status status = status_with("features.resampling", HAVE_SOXR);
    anc_result *result = NULL;
    REFUSED(anc_resample(&result, floats(9), 9, 1, 8000, RATE), status, status ? "libsoxr" : "");
    anc_result_destroy(result);
    cr_assert(
        identical(anc_result_floats(RESULT(anc_resample, white(9, 1), 9, 1, RATE, RATE), "samples"),
                  white(9, 1), 9));
}

Test(build_info, storage_works_or_names_the_missing_library)
{
    const anc_status status = status_with("features.storage", HAVE_STORAGE);
    const char *library = status ? "Jansson" : "";
    const anc_plant *plant = random_plant(1, 1, 1, 4, NULL);
    anc_result *frozen = NULL;
    void *thing = NULL;
    REFUSED(anc_save(plant, scratch("plant")), status, library);
    REFUSED(anc_freeze(&frozen, plant), status, library);
    REFUSED(anc_load(&thing, STORED_DIR "/plant-1.safetensors"), status, library);
    anc_result_destroy(frozen);
    anc_destroy(thing);
}
