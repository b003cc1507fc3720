libcore_la_SOURCES += \
	src/host/nearest.c src/host/nearest.h \
	src/host/ops-distance.c \
	src/host/ops-elementwise.c \
	src/host/ops-halves.c src/host/halves.h \
	src/host/ops-trials.c src/host/trials.h \
	src/host/race.c src/host/race.h \
	src/host/simd-avx2.c \
	src/host/simd-portable.c \
	src/host/simd-template.h \
	src/host/simd.h
