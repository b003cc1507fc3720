libcore_la_SOURCES += \
	src/algos/kmeans/estimate.c \
	src/algos/kmeans/estimate.h \
	src/algos/kmeans/kernels.c \
	src/algos/kmeans/kernels.h \
	src/algos/kmeans/kmeans.c \
	src/algos/kmeans/misfit.c \
	src/algos/kmeans/plan.c \
	src/algos/kmeans/plan.h \
	src/algos/kmeans/schedule.c \
	src/algos/kmeans/schedule.h \
	src/algos/kmeans/search.c \
	src/algos/kmeans/strategy.c \
	src/algos/kmeans/strategy.h \
	src/algos/kmeans/tolerance.c \
	src/algos/kmeans/tolerance.h \
	src/algos/kmeans/weights.c \
	src/algos/kmeans/weights.h
