%{
#define HOST(input) ((host_value){L, input})
#define HOST_STATE L,
#define HOST_RAISE(status) host_raise(L, status)
#define HOST_RETURN_NOTHING(result)
#define HOST_RETURN(result, value) if (!(value)) SWIG_fail; SWIG_arg++
#define host_from_number(...) (lua_pushnumber(__VA_ARGS__), true)
%}

/* The conversions make their own checks, with better messages. */
%clear int, size_t, double, const char *;
%typemap(in) SWIGTYPE, SWIGTYPE *;
