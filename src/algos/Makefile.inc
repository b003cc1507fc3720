libcore_la_SOURCES += \
	src/algos/algos.h \
	src/algos/buffers.c src/algos/buffers.h \
	src/algos/choices.c src/algos/choices.h \
	src/algos/divisive/divisive.c \
	src/algos/divisive/kernels.c src/algos/divisive/kernels.h \
	src/algos/divisive/move.c \
	src/algos/divisive/results.c \
	src/algos/divisive/split.c \
	src/algos/divisive/tree.h \
	src/algos/ecvq/batch.h \
	src/algos/ecvq/ecvq.c \
	src/algos/ecvq/kernels.c src/algos/ecvq/kernels.h \
	src/algos/ecvq/start.c \
	src/algos/fuzzy/fuzzy.c src/algos/fuzzy/fuzzy.h \
	src/algos/fuzzy/prototypes.c \
	src/algos/fuzzy/r-factor.c \
	src/algos/kmeans/estimate.c src/algos/kmeans/estimate.h \
	src/algos/kmeans/kernels.c src/algos/kmeans/kernels.h \
	src/algos/kmeans/kmeans.c \
	src/algos/kmeans/misfit.c \
	src/algos/kmeans/plan.c src/algos/kmeans/plan.h \
	src/algos/kmeans/schedule.c src/algos/kmeans/schedule.h \
	src/algos/kmeans/search.c \
	src/algos/kmeans/start.c \
	src/algos/kmeans/strategy.c src/algos/kmeans/strategy.h \
	src/algos/pairs/pairs.c src/algos/pairs/pairs.h \
	src/algos/pairs/team.c src/algos/pairs/team.h \
	src/algos/pic/embedding.c \
	src/algos/pic/pic.c src/algos/pic/pic.h

include src/host/Makefile.inc
