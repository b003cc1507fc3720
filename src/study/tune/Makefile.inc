libcore_la_SOURCES += \
	src/study/tune/analysis.h \
	src/study/tune/choices.c \
	src/study/tune/confirm.c \
	src/study/tune/intervals.c \
	src/study/tune/outlay.c \
	src/study/tune/schedules.c \
	src/study/tune/search.h \
	src/study/tune/sensitivity.c \
	src/study/tune/trials.c src/study/tune/trials.h \
	src/study/tune/tune.c src/study/tune/tune.h \
	src/study/tune/worth.c

taihusim_SOURCES += src/cli/tune.c src/cli/tune-summary.c src/cli/tune-summary.h
