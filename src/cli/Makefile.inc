taihusim_SOURCES += \
	src/cli/cli.h \
	src/cli/generate.c \
	src/cli/job-options.c \
	src/cli/main.c \
	src/cli/platform.c \
	src/cli/progress.c \
	src/cli/run.c \
	src/cli/schedule.c \
	src/cli/tune.c \
	src/cli/summary.c

taihusim_SOURCES += \
	src/cli/calibrate.c \
	src/cli/figures.c \
	src/cli/probe.c \
	src/cli/studies.c \
	src/cli/studies.h \
	src/cli/sweep.c \
	src/cli/validate.c
