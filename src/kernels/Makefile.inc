libcore_la_SOURCES += \
	src/kernels/apply.c \
	src/kernels/buffers.c \
	src/kernels/choices.c \
	src/kernels/collective-estimate.c \
	src/kernels/collectives.c \
	src/kernels/elementwise.c \
	src/kernels/lanes.c \
	src/kernels/loops.c \
	src/kernels/means.c \
	src/kernels/pair-ops.c src/kernels/pair-ops.h \
	src/kernels/pairs.c \
	src/kernels/row-sums.c src/kernels/row-sums.h \
	src/kernels/shard.c \
	src/kernels/spanning-tree.c \
	src/kernels/valley.c \
	src/kernels/weighted-draw.c \
	src/kernels/distance/distance.c \
	src/kernels/distance/distance-template.h \
	src/kernels/distance/host-bounds.c src/kernels/distance/host-bounds.h \
	src/kernels/distance/members.c \
	src/kernels/distance/nearest.c \
	src/kernels/distance/scorer.c src/kernels/distance/scorer.h \
	src/kernels/distance/scoring-template.h \
	src/kernels/distance/simd.h \
	src/kernels/distance/simd-avx2.c \
	src/kernels/distance/simd-avx512.c \
	src/kernels/distance/simd-portable.c \
	src/kernels/distance/simd-template.h \
	src/kernels/starts/draws.c src/kernels/starts/draws.h \
	src/kernels/starts/greedy.c src/kernels/starts/greedy.h \
	src/kernels/starts/parallel.c \
	src/kernels/starts/plus-plus.c \
	src/kernels/starts/start.c \
	src/kernels/starts/starts.h
