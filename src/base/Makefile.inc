libcore_la_SOURCES += \
	src/base/array.c src/base/array.h \
	src/base/channel.c src/base/channel.h \
	src/base/error.c \
	src/base/host-memory.c src/base/host-memory.h \
	src/base/ini.c src/base/ini.h \
	src/base/json.c src/base/json.h \
	src/base/paths.c src/base/paths.h \
	src/base/process.c src/base/process.h \
	src/base/random.c \
	src/base/text.c src/base/text.h \
	src/base/xml.c src/base/xml.h
