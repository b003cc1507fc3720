libcore_la_SOURCES += \
	src/base/array.c src/base/array.h \
	src/base/random.c \
	src/base/text.c src/base/text.h
