taihusim_SOURCES += \
	src/cli/cli.c src/cli/cli.h \
	src/cli/generate.c \
	src/cli/job-options.c \
	src/cli/main.c \
	src/cli/platform.c \
	src/cli/predict.c \
	src/cli/progress.c \
	src/cli/run.c \
	src/cli/schedule.c \
	src/cli/summary.c
