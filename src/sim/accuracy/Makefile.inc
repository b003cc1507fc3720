libcore_la_SOURCES += \
	src/sim/accuracy/accuracy.h \
	src/sim/accuracy/calibrate.c \
	src/sim/accuracy/compare.c \
	src/sim/accuracy/probe-run.c \
	src/sim/accuracy/probes.c src/sim/accuracy/probes.h \
	src/sim/accuracy/published.c src/sim/accuracy/published.h \
	src/sim/accuracy/validate.c
