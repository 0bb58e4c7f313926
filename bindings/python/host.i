%begin %{
#define PY_SSIZE_T_CLEAN
%}

%{
#define HOST(input) (input)
#define HOST_STATE
#define HOST_RAISE(status) host_raise(status)
#define HOST_RETURN_NOTHING(result) result = SWIG_Py_Void()
#define HOST_RETURN(result, value) (Py_DECREF(result), result = (value))
#define host_from_number PyFloat_FromDouble
%}

/* A failure leaves its exception set, which makes the import fail. */
%init %{
(void)host_start(m);
%}
