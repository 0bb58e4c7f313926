/* Python's side of host.h. Arrays cross by the buffer protocol, so nothing is built against NumPy.
 * The package has already made each one contiguous, in float32 or float64. */
#include "host.h"

#include <float.h>
#include <string.h>

static const char box_name[] = "libanc.handle", result_name[] = "libanc.result";
static PyObject *error_type;

/* NumPy's real scalars and its arrays with no axes count, as does a Fraction. */
static bool is_real(PyObject *value)
{
    if (!PyNumber_Check(value) || PyComplex_Check(value) || PyObject_Size(value) >= 0)
        return false;
    PyErr_Clear();
    if (!PyObject_CheckBuffer(value))
        return true;
    Py_buffer view;
    if (PyObject_GetBuffer(value, &view, PyBUF_RECORDS_RO) != 0) {
        PyErr_Clear();
        return false;
    }
    const bool real =
        view.ndim == 0 && strspn(view.format, "<>=@?bBhHiIlLqQefdg") == strlen(view.format);
    PyBuffer_Release(&view);
    return real;
}

host_kind host_kind_of(host_value value)
{
    if (!value || value == Py_None)
        return HOST_NOTHING;
    if (PyLong_Check(value) || PyFloat_Check(value))
        return HOST_NUMBER;
    if (PyUnicode_Check(value) || PyBytes_Check(value))
        return HOST_TEXT;
    if (PyCapsule_IsValid(value, box_name))
        return HOST_BOX;
    if (host_length(value) && PyCapsule_IsValid(host_item(value, 0), box_name))
        return HOST_BOXES;
    return is_real(value) ? HOST_NUMBER : HOST_OTHER;
}

double host_number(host_value value)
{
    const double number = PyFloat_AsDouble(value);
    if (number != -1 || !PyErr_Occurred())
        return number;
    const int too_large = PyErr_ExceptionMatches(PyExc_OverflowError);
    PyErr_Clear();
    if (!too_large || !PyLong_Check(value))
        return too_large ? DBL_MAX : NAN;
    int sign;
    (void)PyLong_AsLongAndOverflow(value, &sign);
    return sign * DBL_MAX;
}

const char *host_text(host_value value, size_t *length)
{
    Py_ssize_t size = PyBytes_Check(value) ? PyBytes_Size(value) : 0;
    const char *text =
        PyBytes_Check(value) ? PyBytes_AsString(value) : PyUnicode_AsUTF8AndSize(value, &size);
    if (!text)
        PyErr_Clear();
    *length = (size_t)size;
    return text;
}

host_box *host_box_of(host_value value)
{
    return PyCapsule_GetPointer(value, box_name);
}

bool host_is_callable(host_value value)
{
    return PyCallable_Check(value);
}

size_t host_length(host_value list)
{
    return PyList_Check(list) ? (size_t)PyList_Size(list) : 0;
}

host_value host_item(host_value list, size_t index)
{
    return PyList_GetItem(list, (Py_ssize_t)index);
}

anc_status host_each(host_value dictionary,
                     anc_status (*visit)(void *context, host_value key, host_value value),
                     void *context)
{
    anc_status status = ANC_OK;
    PyObject *key, *value;
    for (Py_ssize_t at = 0; status == ANC_OK && PyDict_Next(dictionary, &at, &key, &value);)
        status = visit(context, key, value);
    return status;
}

anc_status host_array_get(host_value value, host_access access, host_array *array)
{
    static const char *const wanted[] = {"an array of numbers", "an array of numbers",
                                         "a number, a name or an array of numbers",
                                         "a writable, contiguous array of float32"};
    Py_buffer *view = &array->hold;
    const int writable = access == HOST_WRITABLE_FLOATS ? PyBUF_WRITABLE : 0;
    if (PyObject_GetBuffer(value, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | writable) != 0) {
        PyErr_Clear();
        return BIND_FAIL(ANC_ERR_ARGUMENT, "must be %s", wanted[access]);
    }
    array->doubles = strcmp(view->format, "d") == 0;
    if ((!array->doubles && strcmp(view->format, "f") != 0) ||
        (access != HOST_EITHER && array->doubles != (access == HOST_DOUBLES)))
        return BIND_FAIL(ANC_ERR_ARGUMENT, "must be %s", wanted[access]);
    if (view->ndim > HOST_MAX_RANK)
        return BIND_FAIL(ANC_ERR_ARGUMENT, "has %d axes, which is too many", view->ndim);
    array->data = view->buf;
    array->rank = (size_t)view->ndim;
    array->count = (size_t)view->len / (array->doubles ? sizeof(double) : sizeof(float));
    for (size_t axis = 0; axis < array->rank; axis++)
        array->shape[axis] = (size_t)view->shape[axis];
    return ANC_OK;
}

void host_array_release(host_array *array)
{
    PyBuffer_Release(&array->hold);
}

/* Not whatever is true, since a function may end with a write() that gives a count. */
static bool is_yes(PyObject *answer)
{
    return strncmp(Py_TYPE(answer)->tp_name, "numpy.bool", 10) == 0 ? PyObject_IsTrue(answer)
                                                                    : answer == Py_True;
}

/* Ctrl-C reaches a long call only through here. */
int host_progress(void *function, double fraction)
{
    host_value callable = *(host_value *)function;
    const PyGILState_STATE lock = PyGILState_Ensure();
    int stop = PyErr_CheckSignals();
    if (!stop && callable) {
        PyObject *answer = PyObject_CallFunction(callable, "d", fraction);
        stop = !answer || is_yes(answer);
        Py_XDECREF(answer);
    }
    PyGILState_Release(lock);
    return stop;
}

/* The Controller that holds the box holds the algorithm too, where the collector can see it. */
void host_attach(host_value box, host_value algorithm)
{
    PyCapsule_SetContext(box, algorithm);
}

static PyObject *copies_of(const host_array *signals, size_t count)
{
    PyObject *copies = PyTuple_New((Py_ssize_t)count);
    for (size_t n = 0; copies && n < count; n++) {
        PyObject *copy = PyByteArray_FromStringAndSize(
            signals[n].data,
            (Py_ssize_t)(signals[n].count * (signals[n].doubles ? sizeof(double) : sizeof(float))));
        if (!copy || PyTuple_SetItem(copies, (Py_ssize_t)n, copy) != 0)
            Py_CLEAR(copies);
    }
    return copies;
}

anc_status host_call(host_value box, const char *method, const host_array *signals, size_t count,
                     host_array *output)
{
    const PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *copies = copies_of(signals, count);
    PyObject *returned = NULL;
    if (copies)
        returned = method ? PyObject_CallMethod(PyCapsule_GetContext(box), method, "O", copies)
                          : PyObject_CallObject(box, copies);
    anc_status status = returned ? ANC_OK : ANC_ERR_CALLBACK;
    if (returned && output)
        status = bind_take_output(returned, output);
    Py_XDECREF(returned);
    Py_XDECREF(copies);
    PyGILState_Release(lock);
    return status;
}

bool host_has_error(host_value any)
{
    (void)any;
    const PyGILState_STATE lock = PyGILState_Ensure();
    const bool has_error = PyErr_Occurred() != NULL;
    PyGILState_Release(lock);
    return has_error;
}

void host_raise(anc_status status)
{
    if (PyErr_Occurred())
        return;
    PyObject *error =
        PyObject_CallFunction(error_type, "N", PyUnicode_DecodeFSDefault(anc_last_error()));
    PyObject *code = error ? PyLong_FromLong(status) : NULL;
    if (code && PyObject_SetAttrString(error, "status", code) == 0)
        PyErr_SetObject(error_type, error);
    Py_XDECREF(code);
    Py_XDECREF(error);
}

static void free_box(PyObject *capsule)
{
    host_box *box = host_box_of(capsule);
    anc_destroy(box->thing);
    PyMem_Free(box);
}

PyObject *host_from_thing(void *thing)
{
    host_box *box = PyMem_Calloc(1, sizeof *box);
    PyObject *capsule = box ? PyCapsule_New(box, box_name, free_box) : PyErr_NoMemory();
    if (box && capsule) {
        box->thing = thing;
    } else {
        PyMem_Free(box);
        anc_destroy(thing);
    }
    return capsule;
}

PyObject *host_from_table(const double *values, size_t rows, size_t columns)
{
    const Py_ssize_t size = (Py_ssize_t)(rows * columns * sizeof *values);
    return Py_BuildValue("N(nn)", PyByteArray_FromStringAndSize((const char *)values, size),
                         (Py_ssize_t)rows, (Py_ssize_t)columns);
}

/* The memory of one of a result's arrays, lent without a copy. */
typedef struct {
    PyObject_HEAD
    PyObject *owner;
    void *data;
    Py_ssize_t size;
} loan;

static int lend(PyObject *self, Py_buffer *view, int flags)
{
    return PyBuffer_FillInfo(view, self, ((loan *)self)->data, ((loan *)self)->size, 0, flags);
}

static void free_loan(PyObject *self)
{
    Py_DECREF(((loan *)self)->owner);
    PyObject_Free(self);
}

static PyTypeObject loan_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "libanc._core.Loan",
    .tp_basicsize = sizeof(loan),
    .tp_dealloc = free_loan,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = lend},
};

static PyObject *new_loan(PyObject *owner, const float *values, Py_ssize_t count)
{
    loan *lent = PyObject_New(loan, &loan_type);
    if (lent) {
        Py_INCREF(owner);
        lent->owner = owner;
        lent->data = (float *)values;
        lent->size = count * (Py_ssize_t)sizeof *values;
    }
    return (PyObject *)lent;
}

/* Gives (memory, dtype, shape). Doubles are scores, and are copied so that keeping one does not
 * keep the audio beside it. */
static PyObject *array_of(PyObject *owner, const anc_result *result, const char *name)
{
    const size_t rank = anc_result_rank(result, name);
    PyObject *shape = PyTuple_New((Py_ssize_t)rank);
    Py_ssize_t count = 1;
    for (size_t axis = 0; shape && axis < rank; axis++) {
        PyObject *size = PyLong_FromSize_t(anc_result_size(result, name, axis));
        count *= (Py_ssize_t)anc_result_size(result, name, axis);
        if (!size || PyTuple_SetItem(shape, (Py_ssize_t)axis, size) != 0)
            Py_CLEAR(shape);
    }
    if (!shape)
        return NULL;
    const double *doubles = anc_result_doubles(result, name);
    PyObject *memory = doubles ? PyByteArray_FromStringAndSize((const char *)doubles,
                                                               count * (Py_ssize_t)sizeof *doubles)
                               : new_loan(owner, anc_result_floats(result, name), count);
    return Py_BuildValue("NsN", memory, doubles ? "d" : "f", shape);
}

static PyObject *value_of(PyObject *owner, const anc_result *result, const char *name)
{
    const double number = anc_result_number(result, name);
    switch (anc_result_type(result, name)) {
    case ANC_VALUE_REAL:
        return PyFloat_FromDouble(number);
    case ANC_VALUE_INTEGER:
        return PyLong_FromDouble(number);
    case ANC_VALUE_FLAG:
        return PyBool_FromLong(number != 0);
    case ANC_VALUE_TEXT:
        return PyUnicode_FromString(anc_result_text(result, name));
    case ANC_VALUE_BYTES:
        return PyBytes_FromStringAndSize(anc_result_bytes(result, name),
                                         (Py_ssize_t)anc_result_size(result, name, 0));
    default:
        return array_of(owner, result, name);
    }
}

static void free_result(PyObject *capsule)
{
    anc_result_destroy(PyCapsule_GetPointer(capsule, result_name));
}

PyObject *host_from_result(anc_result *result)
{
    PyObject *owner = PyCapsule_New(result, result_name, free_result);
    if (!owner) {
        anc_result_destroy(result);
        return NULL;
    }
    PyObject *values = PyDict_New();
    const char *name;
    for (size_t n = 0; values && (name = anc_result_name(result, n)) != NULL; n++) {
        PyObject *value = value_of(owner, result, name);
        if (!value || PyDict_SetItemString(values, name, value) != 0)
            Py_CLEAR(values);
        Py_XDECREF(value);
    }
    Py_DECREF(owner);
    return values;
}

int host_start(PyObject *module)
{
    PyObject *defaults = Py_BuildValue("{s:i}", "status", ANC_ERR_ARGUMENT);
    if (defaults)
        error_type = PyErr_NewExceptionWithDoc(
            "libanc.Error", "A refusal from libanc. Its status is the C library's anc_status.",
            PyExc_ValueError, defaults);
    Py_XDECREF(defaults);
    if (!error_type || PyType_Ready(&loan_type) != 0)
        return -1;
    return PyObject_SetAttrString(module, "Error", error_type);
}
