libcore_la_SOURCES += \
	src/course/attempt.c src/course/attempt.h \
	src/course/labs.c src/course/labs.h \
	src/course/marking.c src/course/marking.h \
	src/course/quiz.c src/course/quiz.h

taihusim_SOURCES += src/cli/lab.c
