libcore_la_SOURCES += \
	src/study/compiled.c src/study/compiled.h \
	src/study/emit.c src/study/emit.h \
	src/study/pool.c src/study/pool.h

taihusim_SOURCES += \
	src/cli/calibrate.c \
	src/cli/emit.c \
	src/cli/figures.c \
	src/cli/probe.c \
	src/cli/studies.c src/cli/studies.h \
	src/cli/sweep.c \
	src/cli/validate.c

include src/study/accuracy/Makefile.inc
include src/study/page/Makefile.inc
include src/study/sweep/Makefile.inc
include src/study/tune/Makefile.inc
