libcore_la_SOURCES += \
	src/machine/actors.c src/machine/actors.h \
	src/machine/agenda.c src/machine/agenda.h \
	src/machine/background.c src/machine/background.h \
	src/machine/bottleneck.c src/machine/bottleneck.h \
	src/machine/constant-list.h \
	src/machine/constants.c src/machine/constants.h \
	src/machine/core.c src/machine/core.h \
	src/machine/dma.c \
	src/machine/engine.cpp src/machine/engine.h \
	src/machine/exchange.c \
	src/machine/failure.c src/machine/failure.h \
	src/machine/fiber.cpp src/machine/fiber.h \
	src/machine/group.h \
	src/machine/hazards.c src/machine/hazards.h \
	src/machine/light-actors.c src/machine/light-actors.h \
	src/machine/light-agenda.c src/machine/light-agenda.h \
	src/machine/light-flows.c src/machine/light-flows.h \
	src/machine/links.c src/machine/links.h \
	src/machine/loop-text.c src/machine/loop-text.h \
	src/machine/mesh-log.c src/machine/mesh-log.h \
	src/machine/mesh.c src/machine/mesh.h \
	src/machine/mpe-log.c src/machine/mpe-log.h \
	src/machine/mpe.c src/machine/mpe.h \
	src/machine/network.c src/machine/network.h \
	src/machine/parts.h \
	src/machine/pipeline.c src/machine/pipeline.h \
	src/machine/platform-groups.c \
	src/machine/platform-parts.h \
	src/machine/platform-rules.c \
	src/machine/platform-xml.c \
	src/machine/platform.c src/machine/platform.h \
	src/machine/prices.c src/machine/prices.h \
	src/machine/queues.c \
	src/machine/region.c src/machine/region.h \
	src/machine/routes.c src/machine/routes.h \
	src/machine/system.c src/machine/system.h \
	src/machine/topology.c src/machine/topology.h \
	src/machine/units.c src/machine/units.h \
	src/machine/usage.h

libcore_la_LIBADD += -lboost_context
