libcore_la_SOURCES += \
	src/replay/block.c \
	src/replay/cost.c src/replay/cost.h \
	src/replay/counts.c src/replay/counts.h \
	src/replay/estimate.c \
	src/replay/fold.c \
	src/replay/launch.c src/replay/launch.h \
	src/replay/ldm.c src/replay/ldm.h \
	src/replay/loops.c \
	src/replay/memory.c src/replay/memory.h \
	src/replay/messages.c src/replay/messages.h \
	src/replay/play.c src/replay/play.h \
	src/replay/player.h \
	src/replay/rank.c src/replay/rank.h \
	src/replay/record.c \
	src/replay/record-loops.c \
	src/replay/recorder.h \
	src/replay/recording.c src/replay/recording.h \
	src/replay/rounds.c \
	src/replay/run.c \
	src/replay/session.c src/replay/session.h \
	src/replay/steps.h \
	src/replay/timings.c src/replay/timings.h \
	src/replay/work.c src/replay/work.h \
	src/replay/check/fences.c src/replay/check/fences.h \
	src/replay/check/findings.c src/replay/check/findings.h \
	src/replay/check/kernel-hazards.c src/replay/check/kernel-hazards.h \
	src/replay/check/in-flight.c src/replay/check/in-flight.h \
	src/replay/check/shortcuts.c src/replay/check/shortcuts.h \
	src/replay/check/traps.c src/replay/check/traps.h
