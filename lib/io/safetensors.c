#include "io/safetensors.h"

#include "config.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/util.h"

#include <stdio.h>
#include <string.h>

enum { LENGTH_BYTES = 8, MOST_HEADER_BYTES = 1 << 18, MOST_ENTRIES = 2048 };

static uint64_t header_length(const unsigned char *bytes)
{
    uint64_t length = 0;
    for (size_t n = LENGTH_BYTES; n-- > 0;)
        length = length << 8 | bytes[n];
    return length;
}

anc_status anc_safetensors_check_start(const void *bytes, size_t size)
{
    if (size < ANC_SAFETENSORS_START)
        return ANC_FAIL(ANC_ERR_FORMAT, "it is empty or truncated, with only %zu bytes", size);
    if (header_length(bytes) > MOST_HEADER_BYTES || ((const char *)bytes)[LENGTH_BYTES] != '{')
        return ANC_FAIL(ANC_ERR_FORMAT, "it is not a safetensors file from libanc, or is damaged");
    return ANC_OK;
}

#if HAVE_STORAGE
#include <jansson.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "safetensors are little-endian; configure --without-storage"
#endif

/* The header starts with the checksum, which covers all that follows its digits. What precedes
 * them is fixed, except for the header's length, which is the seed. */
static const char opening[] = "{\"__metadata__\":{\"checksum\":\"";
enum { DIGITS = 16, DIGITS_AT = LENGTH_BYTES + sizeof opening - 1, SUMMED_AT = DIGITS_AT + DIGITS };

static void checksum(const unsigned char *bytes, size_t size, char digits[DIGITS + 1])
{
    const unsigned long long sum = XXH64(bytes + SUMMED_AT, size - SUMMED_AT, header_length(bytes));
    (void)snprintf(digits, DIGITS + 1, "%016llx", sum);
}

static const struct {
    anc_value_type type;
    const char *dtype;
    size_t size;
    bool scalar;
} types[] = {
    /* The widest first: written in this order, every tensor is aligned. */
    {ANC_VALUE_REAL, "F64", 8, true},     {ANC_VALUE_INTEGER, "I64", 8, true},
    {ANC_VALUE_DOUBLES, "F64", 8, false}, {ANC_VALUE_FLOATS, "F32", 4, false},
    {ANC_VALUE_FLAG, "BOOL", 1, true},    {ANC_VALUE_BYTES, "U8", 1, false},
};

static void write_values(const anc_entry *entry, unsigned char *to, size_t size)
{
    const int64_t integer = entry->type == ANC_VALUE_REAL ? 0 : (int64_t)entry->number;
    const void *number = entry->type == ANC_VALUE_REAL ? (const void *)&entry->number : &integer;
    memcpy(to, anc_entry_is_number(entry) ? number : entry->data, size);
}

static json_t *tensor_json(const anc_entry *entry, const char *dtype, size_t from, size_t to)
{
    json_t *shape = json_array();
    bool failed = false;
    for (size_t axis = 0; axis < entry->rank; axis++)
        failed |= json_array_append_new(shape, json_integer((json_int_t)entry->shape[axis])) != 0;
    json_t *tensor = failed ? NULL
                            : json_pack("{s:s,s:O,s:[I,I]}", "dtype", dtype, "shape", shape,
                                        "data_offsets", (json_int_t)from, (json_int_t)to);
    json_decref(shape);
    return tensor;
}

/* Lists the tensors in `header`, or writes their values to `data`. Gives their total size, or
 * SIZE_MAX if memory ran out. */
static size_t lay_out(const anc_record *record, json_t *header, unsigned char *data)
{
    size_t at = 0;
    for (size_t t = 0; t < ANC_COUNT(types); t++) {
        for (size_t n = 0; n < record->count; n++) {
            const anc_entry *entry = &record->entries[n];
            if (entry->type != types[t].type)
                continue;
            const size_t size = entry->count * types[t].size;
            if (data)
                write_values(entry, data + at, size);
            else if (json_object_set_new(header, entry->name,
                                         tensor_json(entry, types[t].dtype, at, at + size)) != 0)
                return SIZE_MAX;
            at += size;
        }
    }
    return at;
}

static char *header_text(const anc_record *record, size_t *data_size)
{
    json_t *header = json_pack("{s:{s:s}}", "__metadata__", "checksum", "0000000000000000");
    json_t *metadata = json_object_get(header, "__metadata__");
    bool failed = !header;
    for (size_t n = 0; !failed && n < record->count; n++)
        if (record->entries[n].type == ANC_VALUE_TEXT)
            failed = json_object_set_new(metadata, record->entries[n].name,
                                         json_string(record->entries[n].data)) != 0;
    *data_size = failed ? SIZE_MAX : lay_out(record, header, NULL);
    char *text = *data_size == SIZE_MAX ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

anc_status anc_safetensors_encode(const anc_record *record, anc_record *encoded)
{
    size_t data_size;
    char *text = header_text(record, &data_size);
    if (!text)
        return ANC_FAIL(ANC_ERR_MEMORY, "out of memory: could not make a file's header");
    const size_t used = strlen(text);
    const uint64_t length = anc_divide_up(used, 8) * 8;
    const size_t size = LENGTH_BYTES + (size_t)length + data_size;
    unsigned char *bytes = anc_record_array(encoded, "bytes", ANC_VALUE_BYTES, 1, &size, NULL);
    if (bytes) {
        char digits[DIGITS + 1];
        memcpy(bytes, &length, LENGTH_BYTES);
        for (size_t n = 0; n < length; n++)
            bytes[LENGTH_BYTES + n] = n < used ? (unsigned char)text[n] : ' ';
        lay_out(record, NULL, bytes + LENGTH_BYTES + length);
        checksum(bytes, size, digits);
        memcpy(bytes + DIGITS_AT, digits, DIGITS);
    }
    json_free_t free_text;
    json_get_alloc_funcs(NULL, &free_text);
    free_text(text);
    return encoded->status;
}

static anc_status damaged(const char *part)
{
    return ANC_FAIL(ANC_ERR_FORMAT, "it is damaged, or not from libanc: its \"%.80s\" is malformed",
                    part);
}

static bool read_shape(json_t *list, anc_entry *entry)
{
    entry->rank = json_array_size(list);
    if (!json_is_array(list) || entry->rank > ANC_MAX_RANK)
        return false;
    for (size_t axis = 0; axis < entry->rank; axis++) {
        const json_t *size = json_array_get(list, axis);
        if (!json_is_integer(size) || json_integer_value(size) < 0)
            return false;
        entry->shape[axis] = (size_t)json_integer_value(size);
    }
    entry->count = anc_product(entry->rank, entry->shape);
    return true;
}

static void read_number(anc_record *record, const char *name, anc_value_type type,
                        const unsigned char *bytes)
{
    union {
        double real;
        uint64_t integer;
    } value = {0};
    memcpy(&value, bytes, type == ANC_VALUE_FLAG ? 1 : sizeof value);
    if (type == ANC_VALUE_REAL)
        anc_record_real(record, name, value.real);
    else if (type == ANC_VALUE_FLAG)
        anc_record_flag(record, name, value.integer != 0);
    else
        anc_record_integer(record, name, (size_t)value.integer);
}

/* `unread` keeps tensors from overlapping into more memory than the file has. */
static anc_status read_tensor(anc_record *record, const char *name, json_t *tensor,
                              const unsigned char *data, size_t size, size_t *unread)
{
    const char *dtype;
    json_t *shape;
    json_int_t from, to;
    anc_entry entry = {0};
    if (json_unpack(tensor, "{s:s,s:o,s:[I,I!]}", "dtype", &dtype, "shape", &shape, "data_offsets",
                    &from, &to) != 0 ||
        !read_shape(shape, &entry) || from < 0 || to < from)
        return damaged(name);
    if ((uint64_t)to > size)
        return ANC_FAIL(ANC_ERR_FORMAT,
                        "it is truncated or damaged: its \"%.80s\" ends past the end", name);
    size_t t = 0;
    while (t < ANC_COUNT(types) &&
           (strcmp(types[t].dtype, dtype) != 0 || types[t].scalar != !entry.rank))
        t++;
    const size_t bytes = (size_t)(to - from);
    if (t == ANC_COUNT(types) || anc_times(entry.count, types[t].size) != bytes || bytes > *unread)
        return damaged(name);
    *unread -= bytes;
    if (types[t].scalar)
        read_number(record, name, types[t].type, data + from);
    else
        anc_record_array(record, name, types[t].type, entry.rank, entry.shape, data + from);
    return record->status;
}

static anc_status read_entries(anc_record *record, json_t *header, const unsigned char *data,
                               size_t size)
{
    json_t *metadata = json_object_get(header, "__metadata__"), *value;
    const char *name;
    if (json_object_size(header) + json_object_size(metadata) > MOST_ENTRIES)
        return damaged("header");
    json_object_foreach (metadata, name, value) {
        if (!json_is_string(value))
            return damaged(name);
        anc_record_text(record, name, json_string_value(value));
    }
    size_t unread = size;
    json_object_foreach (header, name, value) {
        if (value != metadata)
            ANC_TRY(read_tensor(record, name, value, data, size, &unread));
    }
    return record->status;
}

anc_status anc_safetensors_decode(const void *bytes, size_t size, anc_record *record, bool *intact)
{
    const unsigned char *file = bytes;
    ANC_TRY(anc_safetensors_check_start(bytes, size));
    const size_t data_at = LENGTH_BYTES + (size_t)header_length(file);
    if (data_at > size)
        return ANC_FAIL(ANC_ERR_FORMAT, "it is truncated or damaged: its header ends past the end");
    char digits[DIGITS + 1];
    *intact = data_at >= SUMMED_AT && memcmp(file + LENGTH_BYTES, opening, sizeof opening - 1) == 0;
    if (*intact) {
        checksum(file, size, digits);
        *intact = memcmp(file + DIGITS_AT, digits, DIGITS) == 0;
    }
    json_t *header = json_loadb((const char *)file + LENGTH_BYTES, data_at - LENGTH_BYTES,
                                JSON_REJECT_DUPLICATES, NULL);
    const anc_status status =
        header ? read_entries(record, header, file + data_at, size - data_at) : damaged("header");
    json_decref(header);
    return status;
}

#else

anc_status anc_safetensors_encode(const anc_record *record, anc_record *encoded)
{
    (void)record, (void)encoded;
    return ANC_FAIL_MISSING("saving", "Jansson with xxHash");
}

anc_status anc_safetensors_decode(const void *bytes, size_t size, anc_record *record, bool *intact)
{
    (void)bytes, (void)size, (void)record, (void)intact;
    return ANC_FAIL_MISSING("loading", "Jansson with xxHash");
}

#endif
