libcore_la_SOURCES += \
	src/sim/sweep/axis.c \
	src/sim/sweep/chart.c src/sim/sweep/chart.h \
	src/sim/sweep/chart-frame.c \
	src/sim/sweep/chart-kinds.c \
	src/sim/sweep/experiment.c src/sim/sweep/experiment.h \
	src/sim/sweep/job-keys.c \
	src/sim/sweep/page.c \
	src/sim/sweep/point.c \
	src/sim/sweep/result-keys.c \
	src/sim/sweep/results.c \
	src/sim/sweep/store.c \
	src/sim/sweep/sweep.c src/sim/sweep/sweep.h
