libcore_la_SOURCES += \
	src/machine/apply.c \
	src/machine/block.c \
	src/machine/collective.c \
	src/machine/constants.c src/machine/constants.h \
	src/machine/engine.cpp src/machine/engine.h \
	src/machine/fold.c \
	src/machine/interpret.c \
	src/machine/launch.c \
	src/machine/memory.c \
	src/machine/mesh.c src/machine/mesh.h \
	src/machine/mpi.c \
	src/machine/platform.c src/machine/platform.h \
	src/machine/rank.c src/machine/rank.h \
	src/machine/record.c src/machine/record-loops.c src/machine/recorder.h \
	src/machine/recording.c src/machine/recording.h \
	src/machine/rounds.c \
	src/machine/session.c src/machine/session.h \
	src/machine/timer.c src/machine/timer.h \
	src/machine/trace.c src/machine/trace.h src/machine/trace-mesh.c \
	src/machine/traffic.c \
	src/machine/units.c src/machine/units.h
