/* A model's life cycle and its weights. */
#include "neural/model.h"

#include "core/check.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/options.h"
#include "core/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const anc_architecture *const architectures[] = {&anc_crn, &anc_hybrid};

const anc_architecture *anc_architecture_at(size_t index)
{
    return index < ANC_COUNT(architectures) ? architectures[index] : NULL;
}

const char *anc_architecture_name(size_t index)
{
    return index < ANC_COUNT(architectures) ? architectures[index]->signature.name : NULL;
}

const anc_option_spec anc_model_options[] = {
    {ANC_OPTION(anc_model, references, INTEGER), .initial = 1, .min = 1, .max = ANC_MAX_REFERENCES,
     .description = "How many it hears"},
    {ANC_OPTION(anc_model, speakers, INTEGER), .initial = 1, .min = 1, .max = ANC_MAX_SPEAKERS,
     .description = "How many it drives"},
    {ANC_RATE_OPTION(anc_model), .initial = 16000, .description = "Sample rate"},
    {ANC_SEED_OPTION(anc_model, "the first weights")},
    {0},
};

anc_tensor *anc_declare(anc_model *model, anc_tensor_role role, const size_t *shape,
                        const char *format, ...)
{
    anc_tensor *tensor = &model->tensors[model->tensor_count++];
    *tensor = (anc_tensor){.role = role, .offset = model->size, .pace = 1};
    for (; shape[tensor->rank]; tensor->rank++)
        tensor->shape[tensor->rank] = shape[tensor->rank];
    tensor->count = anc_product(tensor->rank, shape);
    model->size = anc_plus(model->size, tensor->count);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(tensor->name, sizeof tensor->name, format, arguments);
    va_end(arguments);
    return tensor;
}

static const anc_tensor *find_tensor(const anc_model *model, const char *name)
{
    for (size_t n = 0; n < model->tensor_count; n++)
        if (strcmp(model->tensors[n].name, name) == 0)
            return &model->tensors[n];
    return NULL;
}

size_t anc_offset_of(const anc_model *model, const char *format, ...)
{
    char name[sizeof model->tensors->name];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    const anc_tensor *tensor = find_tensor(model, name);
    return tensor ? tensor->offset : SIZE_MAX;
}

/* With zeroed weights. */
static anc_status build(anc_model *model, const char *name, const anc_options *options)
{
    size_t index;
    ANC_TRY(anc_find_name("model", name, anc_architecture_name, &index));
    model->architecture = architectures[index];
    ANC_TRY(anc_options_parse(options, &model->architecture->signature, (void *[]){model, model}));
    model->architecture->declare(model);
    ANC_TRY(anc_check_bytes("the model", (double)model->size * sizeof(float)));
    return ANC_ALLOC(model->values, model->size);
}

anc_status anc_model_create(anc_model **model, const char *name, const anc_options *options)
{
    ANC_REQUIRE(model);
    anc_model *created = anc_object_create(&anc_model_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    const anc_status status = build(created, name, options);
    if (status == ANC_OK) {
        anc_random random = anc_random_start(created->seed, 0);
        created->architecture->initialise(created, &random);
    }
    ANC_HAND_OVER(model, created, status);
}

anc_status anc_model_copy(anc_model **copy, const anc_model *model)
{
    anc_model *created = anc_object_create(&anc_model_class, sizeof *created);
    if (!created)
        return ANC_ERR_MEMORY;
    const size_t start = offsetof(anc_model, architecture);
    memcpy((char *)created + start, (const char *)model + start, sizeof *model - start);
    const anc_status status = ANC_ALLOC(created->values, model->size);
    if (status == ANC_OK)
        memcpy(created->values, model->values, model->size * sizeof(float));
    ANC_HAND_OVER(copy, created, status);
}

void anc_model_destroy(anc_model *model)
{
    anc_object_release(model);
}

anc_status anc_model_match(const anc_model *model, const char *what, size_t references,
                           size_t speakers, int rate)
{
    if (model->references == references && model->speakers == speakers &&
        model->rate == (size_t)rate)
        return ANC_OK;
    return ANC_FAIL(ANC_ERR_MISMATCH,
                    "the model is for %zu references and %zu loudspeakers at %zu Hz, but %s has "
                    "%zu and %zu at %d Hz; make a model with those",
                    model->references, model->speakers, model->rate, what, references, speakers,
                    rate);
}

void anc_tensors_record(const anc_model *model, const float *values, bool only_trained,
                        anc_record *record)
{
    for (const anc_tensor *each = model->tensors; each < model->tensors + model->tensor_count;
         each++)
        if (!only_trained || each->role == ANC_TENSOR_TRAINED)
            anc_record_array(record, each->name, ANC_VALUE_FLOATS, each->rank, each->shape,
                             values + each->offset);
}

anc_status anc_model_weights(anc_result **result, const anc_model *model)
{
    ANC_REQUIRE(result);
    ANC_REQUIRE(model);
    anc_record record = {0};
    anc_tensors_record(model, model->values, false, &record);
    return anc_record_finish(&record, ANC_OK, result);
}

/* What is set when training starts, and a variance, cannot be negative. */
static anc_status check_weights(const anc_tensor *tensor, const anc_entry *entry)
{
    if ((entry->type != ANC_VALUE_FLOATS && entry->type != ANC_VALUE_DOUBLES) ||
        entry->rank != tensor->rank ||
        memcmp(entry->shape, tensor->shape, tensor->rank * sizeof *tensor->shape) != 0)
        return ANC_FAIL(ANC_ERR_MISMATCH,
                        "the weights \"%s\" must be an array of the model's own shape, with %zu "
                        "axes and %zu values",
                        tensor->name, tensor->rank, tensor->count);
    const bool is_size = tensor->role == ANC_TENSOR_SET || strstr(tensor->name, "variance");
    for (size_t n = 0; n < entry->count; n++) {
        const double value = anc_entry_at(entry, n);
        if (!(fabs(value) <= ANC_MAX_SAMPLE))
            return ANC_FAIL(ANC_ERR_NONFINITE, "the weights \"%s\" hold %s at index %zu",
                            tensor->name, anc_bad_value(value), n);
        if (is_size && value < 0)
            return ANC_FAIL(ANC_ERR_ARGUMENT, "the weights \"%s\" cannot be negative",
                            tensor->name);
    }
    return ANC_OK;
}

static anc_status unknown_tensor(const anc_model *model, const char *name)
{
    const char *names[ANC_MAX_TENSORS];
    for (size_t n = 0; n < model->tensor_count; n++)
        names[n] = model->tensors[n].name;
    anc_note_unknown("tensor", name, names, model->tensor_count);
    return ANC_ERR_NAME;
}

anc_status anc_model_set_weights(anc_model *model, const anc_options *weights)
{
    ANC_REQUIRE(model);
    ANC_REQUIRE(weights);
    const anc_entry *first = weights->values.entries;
    for (size_t n = 0; n < weights->values.count; n++) {
        const anc_tensor *tensor = find_tensor(model, first[n].name);
        ANC_TRY(tensor ? check_weights(tensor, &first[n]) : unknown_tensor(model, first[n].name));
    }
    for (size_t n = 0; n < weights->values.count; n++)
        anc_entry_read(&first[n], 0, first[n].count, ANC_VALUES(model, "%s", first[n].name));
    return ANC_OK;
}

static void release(void *self)
{
    free(((anc_model *)self)->values);
}

static void describe(const void *self, anc_depth depth, anc_record *record)
{
    const anc_model *model = self;
    const anc_signature *signature = &model->architecture->signature;
    anc_record_text(record, "name", signature->name);
    for (size_t t = 0; t < ANC_MAX_TABLES; t++)
        anc_settings_record(record, signature->tables[t], model);
    if (depth > ANC_DEPTH_SUMMARY) {
        anc_record_enter(record, "weights");
        anc_tensors_record(model, model->values, false, record);
        anc_record_leave(record);
        return;
    }
    size_t parameters = 0;
    for (size_t n = 0; n < model->tensor_count; n++)
        parameters += model->tensors[n].role == ANC_TENSOR_TRAINED ? model->tensors[n].count : 0;
    anc_record_integer(record, "parameters", parameters);
    anc_record_real(record, "learning_rate", model->learning_rate);
}

anc_status anc_model_read_weights(anc_model *model, const anc_record *record)
{
    for (const anc_tensor *each = model->tensors; each < model->tensors + model->tensor_count;
         each++) {
        char name[ANC_NAME_SIZE];
        const anc_entry *entry;
        (void)snprintf(name, sizeof name, "weights.%.40s", each->name);
        ANC_TRY(anc_record_expect(record, name, ANC_VALUE_FLOATS, each->rank, &entry));
        ANC_TRY(check_weights(each, entry));
        anc_entry_read(entry, 0, each->count, model->values + each->offset);
    }
    return ANC_OK;
}

static anc_status restore(void **self, anc_depth depth, const anc_record *record,
                          const anc_options *options)
{
    (void)depth;
    const anc_entry *name;
    ANC_TRY(anc_record_expect(record, "name", ANC_VALUE_TEXT, 1, &name));
    anc_model *model = anc_object_create(&anc_model_class, sizeof *model);
    if (!model)
        return ANC_ERR_MEMORY;
    const anc_status status = build(model, name->data, options);
    ANC_HAND_OVER(self, model, status == ANC_OK ? anc_model_read_weights(model, record) : status);
}

const anc_class anc_model_class = {"model", 1, release, describe, restore};
