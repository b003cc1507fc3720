libcore_la_SOURCES += \
	src/study/course/attempt.c src/study/course/attempt.h \
	src/study/course/labs.c src/study/course/labs.h \
	src/study/course/marking.c src/study/course/marking.h \
	src/study/course/quiz.c src/study/course/quiz.h
