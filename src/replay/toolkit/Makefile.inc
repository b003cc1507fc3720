libcore_la_SOURCES += \
	src/replay/toolkit/buffers.c \
	src/replay/toolkit/choices.c \
	src/replay/toolkit/lanes.c \
	src/replay/toolkit/means.c \
	src/replay/toolkit/pair-ops.c \
	src/replay/toolkit/pair-ops.h \
	src/replay/toolkit/pairs.c \
	src/replay/toolkit/row-sums.c \
	src/replay/toolkit/row-sums.h \
	src/replay/toolkit/shard.c
