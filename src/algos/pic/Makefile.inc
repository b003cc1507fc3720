libcore_la_SOURCES += \
	src/algos/pic/adjacency.c src/algos/pic/adjacency.h \
	src/algos/pic/affinity-ops.c \
	src/algos/pic/dense.c src/algos/pic/dense.h \
	src/algos/pic/embedding.c src/algos/pic/embedding.h \
	src/algos/pic/graph.c \
	src/algos/pic/graph.h \
	src/algos/pic/joining.c src/algos/pic/joining.h \
	src/algos/pic/neighbors.c \
	src/algos/pic/ops.h \
	src/algos/pic/pic.c \
	src/algos/pic/plan.h \
	src/algos/pic/power-ops.c \
	src/algos/pic/ritz.c \
	src/algos/pic/signs.c src/algos/pic/signs.h \
	src/algos/pic/sparse-product.c \
	src/algos/pic/subspace.c src/algos/pic/subspace.h \
	src/algos/pic/ties.c \
	src/algos/pic/warnings.c src/algos/pic/warnings.h
