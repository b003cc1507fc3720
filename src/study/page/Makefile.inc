libcore_la_SOURCES += \
	src/study/page/comparison.c src/study/page/comparison.h \
	src/study/page/contents.c src/study/page/contents.h \
	src/study/page/html.c src/study/page/html.h \
	src/study/page/page.c src/study/page/page.h \
	src/study/page/pictures.c src/study/page/pictures.h \
	src/study/page/trends.c src/study/page/trends.h \
	src/study/page/validation.c src/study/page/validation.h
