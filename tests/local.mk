ABI_CHECKS = tests/abi/exports.sh tests/abi/headers.sh tests/abi/layers.sh
STORED_FILES = \
	tests/stored/controller-fixed-1.safetensors \
	tests/stored/controller-fxlms-1.safetensors \
	tests/stored/controller-neural-1.safetensors \
	tests/stored/enhancer-cepstral-1.safetensors \
	tests/stored/enhancer-iir-1.safetensors \
	tests/stored/enhancer-nlms-1.safetensors \
	tests/stored/model-crn-1.safetensors \
	tests/stored/optimizer-apso-1.safetensors \
	tests/stored/optimizer-bat-1.safetensors \
	tests/stored/optimizer-cmaes-1.safetensors \
	tests/stored/optimizer-gpso-1.safetensors \
	tests/stored/optimizer-grid-1.safetensors \
	tests/stored/optimizer-gsa-1.safetensors \
	tests/stored/optimizer-nelder_mead-1.safetensors \
	tests/stored/optimizer-pso-1.safetensors \
	tests/stored/plant-1.safetensors \
	tests/stored/room-1.safetensors
EXTRA_DIST += $(ABI_CHECKS) $(STORED_FILES) tests/.clang-tidy tests/fuzz/finds tests/fuzz/seeds.py

check-local: libanc.la $(check_PROGRAMS)
	@for script in $(ABI_CHECKS); do \
	    CC='$(CC)' $(SHELL) $(top_srcdir)/$$script $(top_srcdir) $(top_builddir) || exit 1; \
	    echo "PASS: $$script"; \
	done
if CRITERION
	tests/unit
else
	@echo 'SKIP: tests/unit needs Criterion; install libcriterion-dev and configure again'
endif

FUZZ_TARGETS = \
	tests/fuzz/calls.c \
	tests/fuzz/calls.h \
	tests/fuzz/files.c \
	tests/fuzz/options.c \
	tests/fuzz/targets.h \
	tests/fuzz/use.c \
	tests/fuzz/use.h
TEST_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tests $(STORAGE_CFLAGS)
TEST_LIBS = libinternal.la $(FFT_LIBS) $(OTHER_LIBS)
# For tests/support/allocation_failure.c.
WRAP_ALLOCATIONS = -Wl,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign

# Built only by the scripts that run them.
EXTRA_PROGRAMS = tests/fuzzer tests/threads
CLEANFILES += $(EXTRA_PROGRAMS)
tests_fuzzer_SOURCES = tests/fuzz/main.c tests/support/allocation_failure.c $(FUZZ_TARGETS)
tests_fuzzer_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzzer_LDFLAGS = -fsanitize=fuzzer $(WRAP_ALLOCATIONS)
tests_fuzzer_LDADD = $(TEST_LIBS)
tests_threads_SOURCES = tests/sanitize/threads.c
tests_threads_LDADD = $(TEST_LIBS)

installcheck-local:
	CC='$(CC)' $(top_srcdir)/tests/install/consumers.sh $(top_srcdir) $(libdir)

if CRITERION
check_PROGRAMS = tests/unit
tests_unit_CPPFLAGS = $(TEST_CPPFLAGS) $(CRITERION_CFLAGS) \
	-DTESTS_DIR='"$(abs_top_srcdir)/tests"'
tests_unit_LDFLAGS = $(WRAP_ALLOCATIONS)
tests_unit_LDADD = $(TEST_LIBS) $(CRITERION_LIBS)
tests_unit_SOURCES = \
	$(FUZZ_TARGETS) \
	tests/acoustics/images.c \
	tests/acoustics/plant.c \
	tests/acoustics/room.c \
	tests/acoustics/sphere.c \
	tests/acoustics/stream.c \
	tests/catalog/build_info.c \
	tests/catalog/catalog.c \
	tests/catalog/storage.c \
	tests/catalog/stored.c \
	tests/control/controller.c \
	tests/control/custom.c \
	tests/control/design.c \
	tests/control/fxlms.c \
	tests/control/real_time.c \
	tests/control/rig.c \
	tests/control/shell.c \
	tests/control/simulate.c \
	tests/core/check.c \
	tests/core/error.c \
	tests/core/job.c \
	tests/core/limit.c \
	tests/core/memory.c \
	tests/core/null.c \
	tests/core/options.c \
	tests/core/random.c \
	tests/core/result.c \
	tests/dsp/analysis.c \
	tests/dsp/convolver.c \
	tests/dsp/correlator.c \
	tests/dsp/eigen.c \
	tests/dsp/fft.c \
	tests/dsp/kernels.c \
	tests/dsp/kernels_wide.c \
	tests/dsp/noise.c \
	tests/dsp/polyphase.c \
	tests/enhance/enhancer.c \
	tests/fuzz/forged.c \
	tests/fuzz/replay.c \
	tests/io/reader.c \
	tests/io/resampler.c \
	tests/io/writer.c \
	tests/metric/bands.c \
	tests/metric/batch.c \
	tests/metric/envelopes.c \
	tests/metric/power.c \
	tests/metric/scorer.c \
	tests/metric/speech.c \
	tests/neural/models.c \
	tests/neural/products.c \
	tests/opt/minimize.c \
	tests/support/allocation_counter.c \
	tests/support/allocation_failure.c \
	tests/support/allocations.h \
	tests/support/check.c \
	tests/support/check.h \
	tests/support/files.c \
	tests/support/files.h \
	tests/support/loop.c \
	tests/support/loop.h \
	tests/support/signals.c \
	tests/support/signals.h \
	tests/tune/tune.c
endif
