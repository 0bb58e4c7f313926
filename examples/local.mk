noinst_PROGRAMS += examples/c/01_cancel examples/c/02_stream examples/c/03_own_algorithm
examples_c_01_cancel_LDADD = libanc.la
examples_c_02_stream_LDADD = libanc.la
examples_c_03_own_algorithm_LDADD = libanc.la -lm

EXTRA_DIST += examples/demo.py examples/lua examples/python
