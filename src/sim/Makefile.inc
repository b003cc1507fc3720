libcore_la_SOURCES += \
	src/sim/algorithms.c src/sim/algorithms.h \
	src/sim/conventions.c src/sim/conventions.h \
	src/sim/files.c \
	src/sim/job.c src/sim/job.h \
	src/sim/messages.c src/sim/messages.h \
	src/sim/predict.c src/sim/predict.h \
	src/sim/prepare.c \
	src/sim/published.c src/sim/published.h \
	src/sim/reference.c src/sim/reference.h \
	src/sim/result.c \
	src/sim/runner.c \
	src/sim/score.c src/sim/score.h \
	src/sim/usage.c src/sim/usage.h \
	src/sim/worker.c src/sim/worker.h

# The clients of the job interface.
exampledir = $(pkgdatadir)/examples
dist_example_DATA = examples/run-job.c
