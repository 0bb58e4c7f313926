/* An enhancer's life cycle and options. Streaming is in stream.c. */
#include "enhance/enhancer.h"

#include "core/error.h"
#include "core/limit.h"
#include "core/memory.h"

static anc_status choose_method(const anc_method **method, const char *name, size_t references)
{
    size_t index;
    *method = references ? &anc_weighted_rls : &anc_cepstral;
    if (!name)
        return ANC_OK;
    ANC_TRY(anc_find_name("enhancer", name, anc_method_name, &index));
    *method = anc_method_at(index);
    if ((*method)->takes_references && !references)
        return ANC_FAIL(
            ANC_ERR_ARGUMENT,
            "%s needs a reference, from a microphone that hears the noise; give one, or "
            "choose a method for one microphone",
            name);
    if (!(*method)->takes_references && references)
        return ANC_FAIL(ANC_ERR_ARGUMENT,
                        "%s takes no reference; leave it out, or choose a canceller such as %s",
                        name, anc_weighted_rls.signature.name);
    return ANC_OK;
}

static void lay_out(void *owner, anc_state *state)
{
    anc_enhancer *enhancer = owner;
    ANC_TAKE(state, ANC_WORKSPACE, enhancer->channel, ANC_ENHANCER_RUN);
    ANC_TAKE(state, ANC_WORKSPACE, enhancer->references,
             ANC_ENHANCER_RUN * enhancer->stage->references);
    enhancer->method->layout(enhancer->stage, state);
}

static void publish(const anc_enhancer *enhancer)
{
    if (enhancer->method->publish)
        enhancer->method->publish(enhancer->stage);
}

static void adopt(const anc_enhancer *enhancer)
{
    if (enhancer->method->adopt)
        enhancer->method->adopt(enhancer->stage);
}

static anc_status build(anc_enhancer *enhancer, const char *name, anc_stage shape,
                        const anc_options *options)
{
    ANC_TRY(choose_method(&enhancer->method, name, shape.references));
    ANC_TRY(anc_check_rate(shape.rate));
    ANC_TRY(anc_check_count("channels", shape.channels, ANC_MAX_MICS));
    if (shape.references)
        ANC_TRY(anc_check_count("references", shape.references, ANC_MAX_REFERENCES));
    const anc_method *method = enhancer->method;
    anc_stage *stage = enhancer->stage = anc_alloc(1, method->size);
    if (!stage)
        return ANC_ERR_MEMORY;
    *stage = shape;
    ANC_TRY(anc_options_parse(options, &method->signature, (void *[]){stage, stage, stage}));
    ANC_TRY(method->configure(stage));
    ANC_TRY(anc_state_create_from(&enhancer->state, "the enhancer", lay_out, enhancer, options));
    ANC_TRY(method->start(stage));
    adopt(enhancer);
    return ANC_OK;
}

anc_status anc_enhancer_create(anc_enhancer **enhancer, const char *method, int rate,
                               size_t channels, size_t references, const anc_options *options)
{
    ANC_REQUIRE(enhancer);
    anc_enhancer *created = anc_object_create(&anc_enhancer_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    ANC_HAND_OVER(enhancer, created,
                  build(created, method, (anc_stage){rate, channels, references, 0}, options));
}

void anc_enhancer_destroy(anc_enhancer *enhancer)
{
    anc_object_release(enhancer);
}

anc_status anc_enhancer_reset(anc_enhancer *enhancer, int keep_learned)
{
    ANC_REQUIRE(enhancer);
    const anc_method *method = enhancer->method;
    publish(enhancer);
    if (!keep_learned && !(method->is_fixed && method->is_fixed(enhancer->stage)))
        anc_state_clear(&enhancer->state, true);
    anc_state_clear(&enhancer->state, false);
    adopt(enhancer);
    return ANC_OK;
}

size_t anc_enhancer_latency(const anc_enhancer *enhancer)
{
    return enhancer ? enhancer->stage->latency : 0;
}

int anc_enhancer_rate(const anc_enhancer *enhancer)
{
    return enhancer ? enhancer->stage->rate : 0;
}

size_t anc_enhancer_channels(const anc_enhancer *enhancer)
{
    return enhancer ? enhancer->stage->channels : 0;
}

size_t anc_enhancer_references(const anc_enhancer *enhancer)
{
    return enhancer ? enhancer->stage->references : 0;
}

anc_status anc_enhancer_get_option(const anc_enhancer *enhancer, const char *name, double *value)
{
    ANC_REQUIRE(enhancer);
    return anc_option_read(&enhancer->method->signature, enhancer->stage, name, value);
}

anc_status anc_enhancer_set_option(anc_enhancer *enhancer, const char *name, double value)
{
    ANC_REQUIRE(enhancer);
    return anc_option_change(&enhancer->method->signature, enhancer->stage, name, value);
}

static void release(void *self)
{
    anc_enhancer *enhancer = self;
    if (enhancer->stage && enhancer->method->release)
        enhancer->method->release(enhancer->stage);
    anc_state_release(&enhancer->state);
    free(enhancer->stage);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    const anc_enhancer *enhancer = self;
    const anc_method *method = enhancer->method;
    const anc_stage *stage = enhancer->stage;
    anc_record_text(record, "method", method->signature.name);
    anc_record_integer(record, "rate", (size_t)stage->rate);
    anc_record_integer(record, "channels", stage->channels);
    anc_record_integer(record, "references", stage->references);
    for (size_t t = 0; t < ANC_MAX_TABLES; t++)
        anc_settings_record(record, method->signature.tables[t], stage);
    if (depth == ANC_DEPTH_SUMMARY)
        anc_record_integer(record, "latency", stage->latency);
    publish(enhancer);
    anc_state_record(&enhancer->state, depth == ANC_DEPTH_SUMMARY ? ANC_DEPTH_STORED : depth,
                     record);
    if (method->describe)
        method->describe(stage, depth, record);
}

static anc_status restore_state(anc_enhancer *enhancer, anc_depth depth, const anc_record *record)
{
    ANC_TRY(anc_state_restore(&enhancer->state, ANC_DEPTH_STORED, record));
    ANC_TRY(anc_state_check_learned(&enhancer->state));
    adopt(enhancer);
    return anc_state_restore(&enhancer->state, depth, record);
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    const anc_entry *method;
    ANC_TRY(anc_record_expect(record, "method", ANC_VALUE_TEXT, 1, &method));
    anc_enhancer *enhancer = NULL;
    ANC_TRY(anc_enhancer_create(&enhancer, method->data, anc_record_rate(record),
                                anc_record_count(record, "channels"),
                                anc_record_count(record, "references"), options));
    ANC_HAND_OVER(self, enhancer, restore_state(enhancer, depth, record));
}

const anc_class anc_enhancer_class = {"enhancer", 1, release, describe, restore};
