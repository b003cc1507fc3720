libcore_la_SOURCES += \
	src/algos/divisive/divisive.c \
	src/algos/divisive/kernels.c \
	src/algos/divisive/kernels.h \
	src/algos/divisive/move.c \
	src/algos/divisive/ops.c \
	src/algos/divisive/ops.h \
	src/algos/divisive/partition.c \
	src/algos/divisive/results.c \
	src/algos/divisive/split.c \
	src/algos/divisive/tree.h
