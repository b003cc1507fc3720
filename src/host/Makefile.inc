libcore_la_SOURCES += \
	src/host/fuzzy.h src/host/fuzzy-factor.c src/host/fuzzy-prototypes.c \
	src/host/lanes.c src/host/lanes.h \
	src/host/linkage.c \
	src/host/nearest.c src/host/nearest.h \
	src/host/ops-distance.c \
	src/host/ops-elementwise.c \
	src/host/ops-halves.c src/host/halves.h \
	src/host/ops-trials.c src/host/trials.h \
	src/host/race.c src/host/race.h \
	src/host/pair-op.c src/host/pair-op.h \
	src/host/pic.h src/host/pic-affinity.c src/host/pic-power.c \
	src/host/scoring-template.h \
	src/host/simd-avx2.c \
	src/host/simd-avx512.c \
	src/host/simd-portable.c \
	src/host/simd-template.h \
	src/host/simd.h
