/* How arguments and results cross, for both languages. Each one's host.i defines HOST(input),
 * HOST_RAISE(status), HOST_RETURN(result, value) and the host_from_...() that make a value. */

%define %convert(call)
{
    const anc_status converted = call;
    if (converted != ANC_OK) {
        HOST_RAISE(converted);
        SWIG_fail;
    }
}
%enddef

%typemap(out) anc_status {
    %convert($1)
    HOST_RETURN_NOTHING($result);
}

%typemap(in) host_value "$1 = HOST($input);"

/* Numbers and text */

%typemap(in) double { %convert(bind_real(HOST($input), "$1_name", &$1)) }
%typemap(in) int, size_t {
    double whole;
    %convert(bind_whole(HOST($input), "$1_name", INT_MAX, &whole))
    $1 = ($1_ltype)whole;
}
%typemap(in) const char * { %convert(bind_text(HOST($input), "$1_name", (const char **)&$1)) }
%typemap(in) const char *method, const char *checkpoint {
    if (host_kind_of(HOST($input)) != HOST_NOTHING)
        %convert(bind_text(HOST($input), "$1_name", (const char **)&$1))
}
%typemap(freearg) const char *, const char *method, const char *checkpoint ""
%typemap(in) (const void *bytes, size_t size) {
    %convert(bind_bytes(HOST($input), (const void **)&$1, &$2))
}

/* Arrays */

%define %array(parameters, get, assign)
%typemap(in) parameters (host_array array = {0}) {
    %convert(get)
    assign;
}
%typemap(freearg) parameters "host_array_release(&array$argnum);"
%enddef

%array(audio_in, bind_audio(HOST($input), "the $1_name", HOST_FLOATS, &array), $1 = &array)
%array(doubles_in, bind_doubles(HOST($input), "the $1_name", &array), $1 = &array)
%array(audio_out, bind_audio(HOST($input), "the $1_name", HOST_WRITABLE_FLOATS, &array), $1 = &array)
%array(paths_in, bind_paths(HOST($input), "$1_name", HOST_FLOATS, &array), $1 = &array)
%array(paths_out, bind_paths(HOST($input), "$1_name", HOST_WRITABLE_FLOATS, &array), $1 = &array)
%array((const float *AUDIO, size_t frames, size_t channels),
       bind_needed_audio(HOST($input), "the $1_name", &array),
       ($1 = array.data, $2 = array.shape[0], $3 = array.shape[1]))
%array((const float *PATHS, const size_t *shape),
       bind_paths(HOST($input), "$1_name", HOST_FLOATS, &array),
       ($1 = array.data, $2 = array.shape))
%array(const double *, bind_point(HOST($input), "$1_name", &array), $1 = array.data)
%array((const double *POINTS, size_t count), bind_points(HOST($input), "$1_name", &array),
       ($1 = array.data, $2 = array.count / 3))

/* Handles */

%define %borrowed(parameter, kind, value)
%typemap(in) parameter (host_box *box = NULL) {
    %convert(bind_borrow(HOST($input), kind, &box))
    $1 = value;
}
%typemap(freearg) parameter "bind_give_back(box$argnum);"
%enddef

%define %handle(type, kind)
%borrowed(type *, kind, box->thing)
%typemap(in, numinputs=0) type **created (type *made = NULL) "$1 = &made;"
%typemap(argout) type **created "HOST_RETURN($result, host_from_thing(HOST_STATE made$argnum));"
%enddef

%handle(void, NULL)
%handle(anc_room, "room")
%handle(anc_plant, "plant")
%handle(anc_stream, "stream")
%handle(anc_ctx, "controller")
%handle(anc_model, "model")
%handle(anc_sampler, "sampler")
%handle(anc_enhancer, "enhancer")
%handle(metric_ctx, "scorer")
%handle(opt_ctx, "optimizer")
%handle(anc_tuner, "tuner")
%handle(anc_field, "field")
%handle(anc_reader, "reader")
%handle(anc_writer, "writer")

%define %optional(parameter, kind)
%typemap(in) parameter (host_box *box = NULL) {
    if (host_kind_of(HOST($input)) != HOST_NOTHING) {
        %convert(bind_borrow(HOST($input), kind, &box))
        $1 = box->thing;
    }
}
%enddef

%optional(const anc_sampler *validation, "sampler")
%optional(const anc_plant *new_plant, "plant")

%typemap(in) anc_ctx *running (host_box *box = NULL) {
    %convert(bind_join(HOST($input), "controller", &box))
    $1 = box->thing;
}

%borrowed(host_box *controller_box, "controller", box)

%typemap(in, numinputs=0) anc_result **result (anc_result *made = NULL) "$1 = &made;"
%typemap(argout) anc_result **result "HOST_RETURN($result, host_from_result(HOST_STATE made$argnum));"
%typemap(in, numinputs=0) host_array *lent (host_array made = {0}) "$1 = &made;"
%typemap(argout) host_array *lent {
    HOST_RETURN($result, host_from_table(HOST_STATE $1->data, $1->shape[0], $1->shape[1]));
}
%typemap(in, numinputs=0) double *number (double made = 0) "$1 = &made;"
%typemap(argout) double *number "HOST_RETURN($result, host_from_number(HOST_STATE made$argnum));"

/* Options and lists */

%typemap(in) anc_options * (bind_options bound = {0}) {
    %convert(bind_options_get(HOST($input), &bound))
    $1 = bound.options;
}
%typemap(freearg) anc_options * "bind_options_release(&bound$argnum);"

%typemap(in) (anc_plant *const *plants, size_t count) (bind_plants list = {0}) {
    %convert(bind_plants_get(HOST($input), &list))
    $1 = list.plants;
    $2 = list.count;
}
%typemap(freearg) (anc_plant *const *plants, size_t count) "bind_plants_release(&list$argnum);"

%define RECORDINGS (const float *const *recordings, const size_t *frames, size_t count, size_t channels) %enddef
%typemap(in) RECORDINGS (bind_recordings list = {0}) {
    %convert(bind_noises_get(HOST($input), &list))
    $1 = ($1_ltype)list.samples;
    $2 = list.frames;
    $3 = list.count;
    $4 = list.channels[0];
}
%typemap(freearg) RECORDINGS "bind_recordings_release(&list$argnum);"

/* One list, with a clean signal and a degraded one in turn. */
%define PAIRS const float *const *signals, const size_t *frames, const size_t *channels, size_t pairs %enddef
%typemap(in) (PAIRS) (bind_recordings list = {0}) {
    %convert(bind_recordings_get(HOST($input), "a signal of a pair", &list))
    $1 = ($1_ltype)list.samples;
    $2 = list.frames;
    $3 = list.channels;
    $4 = list.count / 2;
}
%typemap(freearg) (PAIRS) "bind_recordings_release(&list$argnum);"
