libcore_la_SOURCES += \
	src/replay/ops/host-bounds.c \
	src/replay/ops/host-bounds.h \
	src/replay/ops/distance-template.h \
	src/replay/ops/distance.c \
	src/replay/ops/elementwise.c \
	src/replay/ops/kmeans-draws.c \
	src/replay/ops/kmeans-draws.h \
	src/replay/ops/kmeans-greedy.c \
	src/replay/ops/kmeans-greedy.h \
	src/replay/ops/kmeans-parallel.c \
	src/replay/ops/kmeans-plus-plus.c \
	src/replay/ops/kmeans-start.c \
	src/replay/ops/kmeans-starts.h \
	src/replay/ops/loops.c \
	src/replay/ops/members.c \
	src/replay/ops/nearest.c \
	src/replay/ops/scorer.c \
	src/replay/ops/scorer.h \
	src/replay/ops/scoring-template.h \
	src/replay/ops/simd-avx2.c \
	src/replay/ops/simd-avx512.c \
	src/replay/ops/simd-portable.c \
	src/replay/ops/simd-template.h \
	src/replay/ops/simd.h \
	src/replay/ops/weighted-draw.c
