libcore_la_SOURCES += \
	src/study/sweep/axis.c src/study/sweep/axis.h \
	src/study/sweep/chart.c src/study/sweep/chart.h \
	src/study/sweep/chart-frame.c src/study/sweep/chart-frame.h \
	src/study/sweep/chart-kinds.c src/study/sweep/chart-kinds.h \
	src/study/sweep/crossing.c src/study/sweep/crossing.h \
	src/study/sweep/curves.h \
	src/study/sweep/experiment.c src/study/sweep/experiment.h \
	src/study/sweep/job-keys.c src/study/sweep/job-keys.h \
	src/study/sweep/page.c \
	src/study/sweep/point.c src/study/sweep/point.h \
	src/study/sweep/result-keys.c src/study/sweep/result-keys.h \
	src/study/sweep/results.c \
	src/study/sweep/sections.c src/study/sweep/sections.h \
	src/study/sweep/store.c \
	src/study/sweep/sweep.c src/study/sweep/sweep.h
