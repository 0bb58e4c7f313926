#include "support/signals.h"

#include <stdio.h>

/* For an entry "options.NAME.FIELD", gives NAME; else NULL. */
static const char *option_with(const char *entry, const char *field)
{
    static char name[96];
    int used = 0;
    return sscanf(entry, "options.%95[^.].%n", name, &used) == 1 && strcmp(entry + used, field) == 0
               ? name
               : NULL;
}

static double number(const anc_result *about, const char *option, const char *field)
{
    char name[200];
    (void)snprintf(name, sizeof name, "options.%s.%s", option, field);
    return anc_result_number(about, name);
}

static void check_entry(const anc_result *about)
{
    const char *entry, *option;
    cr_assert(strlen(anc_result_text(about, "summary")) > 0);
    for (size_t n = 0; (entry = anc_result_name(about, n)) != NULL; n++) {
        if ((option = option_with(entry, "description")) == NULL)
            continue;
        cr_assert(strlen(anc_result_text(about, entry)) > 0);
        const char *const fields[] = {"default", "search_min", "search_max"};
        for (size_t f = 0; f < COUNT(fields); f++) {
            const double value = number(about, option, fields[f]);
            cr_assert(
                !(value < number(about, option, "min") || value > number(about, option, "max")),
                "%s %s", option, fields[f]);
        }
    }
}

Test(catalog, everything_is_described_with_defaults_inside_their_ranges)
{
    const char *group, *name;
    size_t entries = 0;
    for (size_t g = 0; (group = anc_catalog_name(NULL, g)) != NULL; g++)
        for (size_t n = 0; (name = anc_catalog_name(group, n)) != NULL; n++, entries++)
            check_entry(RESULT(anc_catalog_describe, group, name));
    cr_assert(entries >= 19);
}

Test(catalog, every_controller_has_the_defaults_and_live_options_that_it_lists)
{
    const char *name, *entry, *option;
    size_t checked = 0;
    for (size_t c = 0; (name = anc_catalog_name("controller", c)) != NULL; c++) {
        const anc_result *about = RESULT(anc_catalog_describe, "controller", name);
        const anc_plant *plant = random_plant(1, 1, 1, 8, NULL);
        anc_ctx *controller = new_controller(name, plant, needed_options(name, plant));
        for (size_t n = 0; (entry = anc_result_name(about, n)) != NULL; n++) {
            if ((option = option_with(entry, "default")) == NULL)
                continue;
            const double value = option_of(controller, option);
            cr_assert(value == anc_result_number(about, entry), "%s %s", name, option);
            cr_assert((anc_ctx_set_option(controller, option, value) == ANC_OK) ==
                      (number(about, option, "live") == 1));
            checked++;
        }
    }
    cr_assert(checked >= 8);
}

Test(catalog, gives_choices_state_and_units)
{
    cr_assert_str_eq(
        anc_result_text(RESULT(anc_catalog_describe, "call", "write"), "options.encoding.choices"),
        "best float pcm16 pcm24 pcm32");
    cr_assert(anc_result_number(RESULT(anc_catalog_describe, "controller", "fxlms"),
                                "state.coefficients.learned") == 1);
    cr_assert_str_eq(anc_result_text(RESULT(anc_catalog_describe, "metric", "nmse"), "better"),
                     "lower");
}

Test(catalog, an_unknown_name_is_refused_with_the_nearest)
{
    anc_result *result;
    anc_ctx *controller;
    REFUSED(anc_catalog_describe(&result, "metrics", "nmse"), ANC_ERR_NAME,
            "nearest is \"metric\"");
    REFUSED(anc_ctx_create(&controller, "fxnlms", random_plant(1, 1, 1, 1, NULL), NULL),
            ANC_ERR_NAME, "\"fxnlms\"", "nearest is \"fxlms\"");
    cr_assert(anc_catalog_name("nothing", 0) == NULL);
}
