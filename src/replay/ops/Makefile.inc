libcore_la_SOURCES += \
	src/replay/ops/distance.c \
	src/replay/ops/elementwise.c \
	src/replay/ops/kmeans-start.c \
	src/replay/ops/nearest.c \
	src/replay/ops/scoring-template.h \
	src/replay/ops/simd-avx2.c \
	src/replay/ops/simd-avx512.c \
	src/replay/ops/simd-portable.c \
	src/replay/ops/simd-template.h \
	src/replay/ops/simd.h \
	src/replay/ops/weighted-draw.c
