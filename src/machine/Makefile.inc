libcore_la_SOURCES += \
	src/machine/actor-memory.c src/machine/actor-memory.h \
	src/machine/engine.cpp src/machine/engine.h \
	src/machine/failure.c src/machine/failure.h \
	src/machine/region.c src/machine/region.h \
	src/machine/usage.h \
	src/machine/mesh/agenda.c src/machine/mesh/agenda.h \
	src/machine/mesh/barrier.c \
	src/machine/mesh/bottleneck.c src/machine/mesh/bottleneck.h \
	src/machine/mesh/cache-lines.h src/machine/mesh/line-transfers.c \
	src/machine/mesh/core.c src/machine/mesh/core.h \
	src/machine/mesh/dma.c \
	src/machine/mesh/exchange.c \
	src/machine/mesh/fiber.cpp src/machine/mesh/fiber.h \
	src/machine/mesh/group.h \
	src/machine/mesh/hazards.c src/machine/mesh/hazards.h src/machine/mesh/hazard-parts.h \
	src/machine/mesh/dma-hazards.c src/machine/mesh/ldm-hazards.c src/machine/mesh/memory-hazards.c \
	src/machine/mesh/line.h \
	src/machine/mesh/checker.c src/machine/mesh/ldm-accesses.c src/machine/mesh/line-hazards.c \
	src/machine/mesh/ldm-uses.c src/machine/mesh/rma-hazards.c \
	src/machine/mesh/line-exchange.c src/machine/mesh/line-exchange.h \
	src/machine/mesh/rma-exchange.c src/machine/mesh/rma-exchange.h \
	src/machine/mesh/loop-prices.c src/machine/mesh/loop-prices.h \
	src/machine/mesh/loop-text.c src/machine/mesh/loop-text.h \
	src/machine/mesh/mesh.c src/machine/mesh/mesh.h \
	src/machine/mesh/mesh-log.c src/machine/mesh/mesh-log.h \
	src/machine/mesh/parts.h \
	src/machine/mesh/pipeline.c src/machine/mesh/pipeline.h \
	src/machine/mesh/prices.c src/machine/mesh/prices.h \
	src/machine/mesh/queues.c \
	src/machine/mesh/rma.c \
	src/machine/mesh/scheduler.c src/machine/mesh/scheduler.h \
	src/machine/mesh/shadow.c src/machine/mesh/shadow.h \
	src/machine/network/background.c src/machine/network/background.h \
	src/machine/network/collective-parts.c \
	src/machine/network/collective-steps.c src/machine/network/collective-steps.h \
	src/machine/network/collectives.c src/machine/network/collectives.h \
	src/machine/network/links.c src/machine/network/links.h \
	src/machine/network/mpe.c src/machine/network/mpe.h \
	src/machine/network/mpe-log.c src/machine/network/mpe-log.h \
	src/machine/network/protocol.c src/machine/network/protocol.h \
	src/machine/network/round-trip.c src/machine/network/round-trip.h \
	src/machine/network/system.c src/machine/network/system.h \
	src/machine/platform/constant-list.h \
	src/machine/platform/constants.c src/machine/platform/constants.h \
	src/machine/platform/platform.c src/machine/platform/platform.h \
	src/machine/platform/platform-groups.c \
	src/machine/platform/platform-parts.h \
	src/machine/platform/platform-rules.c \
	src/machine/platform/platform-xml.c \
	src/machine/platform/topology.c src/machine/platform/topology.h \
	src/machine/platform/units.c src/machine/platform/units.h

libcore_la_LIBADD += -lboost_context
