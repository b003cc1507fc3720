taihusim_SOURCES += \
	src/cli/cli.h \
	src/cli/generate.c \
	src/cli/main.c
