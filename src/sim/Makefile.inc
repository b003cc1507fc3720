libcore_la_SOURCES += \
	src/sim/algorithms.c src/sim/algorithms.h \
	src/sim/job.c src/sim/job.h \
	src/sim/json.c \
	src/sim/pool.c src/sim/pool.h \
	src/sim/reference.c src/sim/reference.h \
	src/sim/result.c \
	src/sim/trials.c src/sim/trials.h \
	src/sim/tune.c src/sim/tune-study.c src/sim/tune.h \
	src/sim/runner.c

include src/sim/accuracy/Makefile.inc
include src/sim/sweep/Makefile.inc
