libcore_la_SOURCES += \
	src/algos/ecvq/batch.h \
	src/algos/ecvq/ecvq.c \
	src/algos/ecvq/kernels.c \
	src/algos/ecvq/kernels.h \
	src/algos/ecvq/ops.c \
	src/algos/ecvq/ops.h \
	src/algos/ecvq/start.c
