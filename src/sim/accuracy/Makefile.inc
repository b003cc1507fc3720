libcore_la_SOURCES += \
	src/sim/accuracy/published.c src/sim/accuracy/published.h
