libcore_la_SOURCES += \
	src/course/attempt.c src/course/attempt.h \
	src/course/folders.c src/course/folders.h \
	src/course/labs.c src/course/labs.h \
	src/course/marking.c src/course/marking.h \
	src/course/predictions.c src/course/predictions.h \
	src/course/sandbox.c src/course/sandbox.h

taihusim_SOURCES += src/cli/lab.c
