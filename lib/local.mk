ancincludedir = $(includedir)/anc
ancinclude_HEADERS = \
	include/anc/anc.h \
	include/anc/catalog.h \
	include/anc/control.h \
	include/anc/design.h \
	include/anc/enhance.h \
	include/anc/field.h \
	include/anc/metric.h \
	include/anc/model.h \
	include/anc/noise.h \
	include/anc/opt.h \
	include/anc/options.h \
	include/anc/plant.h \
	include/anc/result.h \
	include/anc/rig.h \
	include/anc/room.h \
	include/anc/simulate.h \
	include/anc/sound.h \
	include/anc/status.h \
	include/anc/storage.h \
	include/anc/train.h \
	include/anc/tune.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = pkgconfig/libanc.pc
cmakedir = $(libdir)/cmake/libanc
dist_cmake_DATA = pkgconfig/libanc-config.cmake

# The installed library shows only what libanc.map lists. The tests and the Python extension link
# the same objects whole.
lib_LTLIBRARIES = libanc.la
libanc_la_SOURCES =
libanc_la_LIBADD = libinternal.la $(FFT_LIBS) $(OTHER_LIBS)
libanc_la_LDFLAGS = -version-info $(ANC_ABI) -no-undefined
if VERSION_SCRIPT
# Unloaded with a plug-in or the Lua module, it would strand FFTW's planner.
KEEP_LOADED = -Wl,-z,nodelete
libanc_la_LDFLAGS += $(KEEP_LOADED) -Wl,--version-script=$(top_srcdir)/lib/libanc.map
endif
EXTRA_libanc_la_DEPENDENCIES = lib/libanc.map
EXTRA_DIST += lib/libanc.abi lib/libanc.map

OTHER_LIBS = $(SNDFILE_LIBS) $(SOXR_LIBS) $(STORAGE_LIBS) -lm -lpthread

noinst_LTLIBRARIES += libinternal.la
libinternal_la_CPPFLAGS = $(AM_CPPFLAGS) $(FFT_CFLAGS) $(SNDFILE_CFLAGS) $(SOXR_CFLAGS) \
	$(STORAGE_CFLAGS)
libinternal_la_LIBADD = $(TIERS)
libinternal_la_SOURCES = \
	lib/acoustics/conform.c \
	lib/acoustics/decimate.c \
	lib/acoustics/decimate.h \
	lib/acoustics/field.c \
	lib/acoustics/images.c \
	lib/acoustics/images.h \
	lib/acoustics/plant.c \
	lib/acoustics/plant.h \
	lib/acoustics/responses.c \
	lib/acoustics/room.c \
	lib/acoustics/room.h \
	lib/acoustics/speakers.c \
	lib/acoustics/speakers.h \
	lib/acoustics/sphere.c \
	lib/acoustics/stream.c \
	lib/acoustics/stream.h \
	lib/catalog/build_info.c \
	lib/catalog/catalog.c \
	lib/catalog/storage.c \
	lib/control/algorithm.h \
	lib/control/algorithms.c \
	lib/control/auto.c \
	lib/control/auto_judgement.c \
	lib/control/auto_judgement.h \
	lib/control/blocks.c \
	lib/control/blocks.h \
	lib/control/calls.c \
	lib/control/closed_loop.c \
	lib/control/closed_loop.h \
	lib/control/controller.c \
	lib/control/controller.h \
	lib/control/custom.c \
	lib/control/design.c \
	lib/control/estimate.c \
	lib/control/estimate.h \
	lib/control/excitation.c \
	lib/control/faults.c \
	lib/control/faults.h \
	lib/control/fixed.c \
	lib/control/front.c \
	lib/control/front.h \
	lib/control/fxlms.c \
	lib/control/fxlms.h \
	lib/control/fxlms_frequency.c \
	lib/control/fxlms_masking.c \
	lib/control/fxlms_modified.c \
	lib/control/fxlms_saturating.c \
	lib/control/guard.c \
	lib/control/guard.h \
	lib/control/identify.c \
	lib/control/jobs.h \
	lib/control/lessons.c \
	lib/control/lessons.h \
	lib/control/lms.c \
	lib/control/lms.h \
	lib/control/loop_gain.c \
	lib/control/loop_gain.h \
	lib/control/modeller.c \
	lib/control/modeller.h \
	lib/control/monitor.c \
	lib/control/monitor.h \
	lib/control/neural.c \
	lib/control/normaliser.c \
	lib/control/normaliser.h \
	lib/control/offer.c \
	lib/control/offer.h \
	lib/control/path_fit.c \
	lib/control/path_fit.h \
	lib/control/path_table.c \
	lib/control/path_table.h \
	lib/control/report.c \
	lib/control/scenario.c \
	lib/control/scenario.h \
	lib/control/shell.c \
	lib/control/simulate.c \
	lib/control/tonal.c \
	lib/core/check.c \
	lib/core/check.h \
	lib/core/cpu.c \
	lib/core/cpu.h \
	lib/core/error.c \
	lib/core/error.h \
	lib/core/job.c \
	lib/core/job.h \
	lib/core/limit.c \
	lib/core/limit.h \
	lib/core/lock.c \
	lib/core/lock.h \
	lib/core/memory.c \
	lib/core/memory.h \
	lib/core/names.c \
	lib/core/object.c \
	lib/core/object.h \
	lib/core/options.c \
	lib/core/options.h \
	lib/core/random.c \
	lib/core/random.h \
	lib/core/record.c \
	lib/core/record.h \
	lib/core/result.c \
	lib/core/state.c \
	lib/core/state.h \
	lib/core/table.c \
	lib/core/table.h \
	lib/core/text.c \
	lib/core/text.h \
	lib/core/util.h \
	lib/dsp/analysis.h \
	lib/dsp/bank.h \
	lib/dsp/conjugate.c \
	lib/dsp/conjugate.h \
	lib/dsp/convolver.c \
	lib/dsp/convolver.h \
	lib/dsp/correlation.c \
	lib/dsp/correlation.h \
	lib/dsp/correlator.c \
	lib/dsp/correlator.h \
	lib/dsp/covariance.h \
	lib/dsp/eigen.c \
	lib/dsp/eigen.h \
	lib/dsp/elementary.h \
	lib/dsp/fft.c \
	lib/dsp/fft.h \
	lib/dsp/fir.c \
	lib/dsp/fir.h \
	lib/dsp/iir_design.c \
	lib/dsp/iir_design.h \
	lib/dsp/kernels.c \
	lib/dsp/kernels.h \
	lib/dsp/level.c \
	lib/dsp/level.h \
	lib/dsp/multirate.c \
	lib/dsp/multirate.h \
	lib/dsp/noise.c \
	lib/dsp/noise.h \
	lib/dsp/polyphase.c \
	lib/dsp/polyphase.h \
	lib/dsp/samples.c \
	lib/dsp/samples.h \
	lib/dsp/saturation.c \
	lib/dsp/saturation.h \
	lib/dsp/sections.c \
	lib/dsp/sections.h \
	lib/dsp/stft.c \
	lib/dsp/stft.h \
	lib/dsp/toeplitz.c \
	lib/dsp/toeplitz.h \
	lib/dsp/welch.c \
	lib/dsp/welch.h \
	lib/enhance/bins.h \
	lib/enhance/canceller.c \
	lib/enhance/canceller.h \
	lib/enhance/cepstral.c \
	lib/enhance/cepstral.h \
	lib/enhance/credit.c \
	lib/enhance/credit.h \
	lib/enhance/drift.c \
	lib/enhance/drift.h \
	lib/enhance/enhancer.c \
	lib/enhance/enhancer.h \
	lib/enhance/iir.c \
	lib/enhance/lms.c \
	lib/enhance/lms.h \
	lib/enhance/method.h \
	lib/enhance/methods.c \
	lib/enhance/mix.c \
	lib/enhance/rls.c \
	lib/enhance/spectral.c \
	lib/enhance/spectral.h \
	lib/enhance/statistical.c \
	lib/enhance/stream.c \
	lib/enhance/subspace.c \
	lib/enhance/subtraction.c \
	lib/io/file.c \
	lib/io/file.h \
	lib/io/reader.c \
	lib/io/resampler.c \
	lib/io/resampler.h \
	lib/io/safetensors.c \
	lib/io/safetensors.h \
	lib/io/sound.h \
	lib/io/sound_file.h \
	lib/io/stored.c \
	lib/io/stored.h \
	lib/io/writer.c \
	lib/metric/analyses.c \
	lib/metric/analyses.h \
	lib/metric/bands.c \
	lib/metric/batch.c \
	lib/metric/critical.c \
	lib/metric/critical.h \
	lib/metric/delay.c \
	lib/metric/delay.h \
	lib/metric/envelopes.h \
	lib/metric/frames.c \
	lib/metric/frames.h \
	lib/metric/lpc.c \
	lib/metric/metric.h \
	lib/metric/metrics.c \
	lib/metric/power.c \
	lib/metric/scorer.c \
	lib/metric/scorer.h \
	lib/metric/spectral.c \
	lib/metric/speech.h \
	lib/metric/speech_metrics.c \
	lib/metric/stoi.c \
	lib/metric/views.c \
	lib/metric/views.h \
	lib/metric/waveform.c \
	lib/neural/activation.h \
	lib/neural/crn.c \
	lib/neural/crn.h \
	lib/neural/crn_weights.c \
	lib/neural/dense.c \
	lib/neural/dense.h \
	lib/neural/hybrid.c \
	lib/neural/lstm.h \
	lib/neural/model.c \
	lib/neural/model.h \
	lib/neural/products.h \
	lib/neural/run.c \
	lib/neural/spectra.c \
	lib/neural/spectra.h \
	lib/opt/bat.c \
	lib/opt/cmaes.c \
	lib/opt/grid.c \
	lib/opt/grid_search.c \
	lib/opt/gsa.c \
	lib/opt/minimize.c \
	lib/opt/nelder_mead.c \
	lib/opt/optimizer.c \
	lib/opt/optimizer.h \
	lib/opt/pso.c \
	lib/opt/shell.c \
	lib/opt/space.c \
	lib/opt/space.h \
	lib/opt/strategies.c \
	lib/opt/strategy.h \
	lib/train/amsgrad.c \
	lib/train/checkpoint.c \
	lib/train/crew.c \
	lib/train/crew.h \
	lib/train/gradients.c \
	lib/train/loss.c \
	lib/train/loss.h \
	lib/train/run.h \
	lib/train/sampler.c \
	lib/train/sampler.h \
	lib/train/start.c \
	lib/train/train.c \
	lib/tune/judge.c \
	lib/tune/judge.h \
	lib/tune/plan.c \
	lib/tune/plan.h \
	lib/tune/plan_filter.c \
	lib/tune/plan_options.c \
	lib/tune/plan_taps.c \
	lib/tune/tune.c \
	lib/tune/tuner.c \
	lib/tune/tuner.h

if PESQ
libinternal_la_SOURCES += \
	lib/metric/pesq/activity.c \
	lib/metric/pesq/bands.c \
	lib/metric/pesq/coarse.c \
	lib/metric/pesq/filters.c \
	lib/metric/pesq/fine.c \
	lib/metric/pesq/hearing.c \
	lib/metric/pesq/model.c \
	lib/metric/pesq/pesq.c \
	lib/metric/pesq/pesq.h \
	lib/metric/pesq/realign.c \
	lib/metric/pesq/split.c \
	lib/metric/pesq/utterances.c
endif

BUNDLED_MODEL = lib/neural/bundled.safetensors
# Not in BUILT_SOURCES, which a make of one target passes over. Naming the object directly would
# replace Automake's rule.
BUNDLING_OBJECT = lib/catalog/libinternal_la-storage.lo
$(BUNDLING_OBJECT): bundled_model.h
CLEANFILES += bundled_model.h
EXTRA_DIST += $(BUNDLED_MODEL)
bundled_model.h: $(BUNDLED_MODEL)
	$(AM_V_GEN)od -An -v -tu1 $(top_srcdir)/$(BUNDLED_MODEL) | $(SED) 's/[0-9][0-9]*/&,/g' > $@

if FFTW
libinternal_la_SOURCES += lib/dsp/fft_fftw.c
else
libinternal_la_SOURCES += lib/dsp/fft_kiss.c
endif

if SNDFILE
libinternal_la_SOURCES += lib/io/sound_faults.c lib/io/sound_faults.h lib/io/sound_file.c \
	lib/io/sound_file_write.c
else
libinternal_la_SOURCES += lib/io/sound_file_missing.c
endif

# Sources that are compiled for each tier. ISO C modes need -ffp-contract=fast to use FMA.
KERNEL_SOURCES = \
	lib/dsp/analysis_vector.c \
	lib/dsp/covariance_vector.c \
	lib/dsp/kernels_vector.c \
	lib/dsp/sections_vector.c \
	lib/dsp/vector.h \
	lib/enhance/cepstral_vector.c \
	lib/enhance/lms_vector.c \
	lib/enhance/tracker_vector.c \
	lib/metric/envelopes_vector.c \
	lib/neural/activation_vector.c \
	lib/neural/lstm_vector.c \
	lib/neural/products_vector.c
KERNEL_CFLAGS = $(AM_CFLAGS) -ffp-contract=fast -ftree-vectorize
TIERS = libbaseline.la
libbaseline_la_SOURCES = $(KERNEL_SOURCES)
libbaseline_la_CFLAGS = $(KERNEL_CFLAGS) -DANC_TIER=baseline -DANC_LANES=4
if X86_64
TIERS += libavx2.la libavx512.la
libavx2_la_SOURCES = $(KERNEL_SOURCES)
libavx2_la_CFLAGS = $(KERNEL_CFLAGS) -DANC_TIER=avx2 -DANC_LANES=8 -mavx2 -mfma
libavx512_la_SOURCES = $(KERNEL_SOURCES)
libavx512_la_CFLAGS = $(KERNEL_CFLAGS) -DANC_TIER=avx512 -DANC_LANES=16 \
	-mavx512f -mavx512vl -mavx512dq -mfma
endif
noinst_LTLIBRARIES += $(TIERS)
