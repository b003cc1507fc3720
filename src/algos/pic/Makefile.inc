libcore_la_SOURCES += \
	src/algos/pic/affinity-ops.c \
	src/algos/pic/embedding.c \
	src/algos/pic/member-sums.c \
	src/algos/pic/ops.h \
	src/algos/pic/pic.c \
	src/algos/pic/pic.h \
	src/algos/pic/power-ops.c
