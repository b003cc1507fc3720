libcore_la_SOURCES += \
	src/sim/algorithms.c src/sim/algorithms.h \
	src/sim/job.c src/sim/job.h \
	src/sim/reference.c src/sim/reference.h \
	src/sim/result.c \
	src/sim/runner.c \
	src/sim/usage.c src/sim/usage.h
