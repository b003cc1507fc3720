# Compiled programs: their runtime, and the commands that build and run them. None of this needs LLVM.
libcore_la_SOURCES += \
	src/athread/access.c src/athread/access.h \
	src/athread/blocks.c src/athread/blocks.h \
	src/athread/cache.c src/athread/cache.h \
	src/athread/callers.c src/athread/callers.h \
	src/athread/cgs/locks.c \
	src/athread/cgs/node.c src/athread/cgs/node.h \
	src/athread/cgs/races.c src/athread/cgs/races.h \
	src/athread/cgs/team.h \
	src/athread/cgs/threads.c \
	src/athread/cgs/turns.c src/athread/cgs/turns.h \
	src/athread/check.c src/athread/check.h \
	src/athread/clock.c src/athread/clock.h \
	src/athread/crashes.c src/athread/crashes.h \
	src/athread/cxx.c src/athread/cxx.h \
	src/athread/cxx-library.cpp src/athread/cxx-library.h \
	src/athread/data-cache.c src/athread/data-cache.h \
	src/athread/dma.c \
	src/athread/execution.c src/athread/execution.h \
	src/athread/faults.c src/athread/faults.h \
	src/athread/heap.c src/athread/heap.h \
	src/athread/holds.c src/athread/holds.h \
	src/athread/host-limits.c src/athread/host-limits.h \
	src/athread/image.c src/athread/image.h \
	src/athread/imports.c src/athread/imports.h \
	src/athread/ldm.c src/athread/ldm.h \
	src/athread/libc.c src/athread/libc.h \
	src/athread/library.c src/athread/library.h \
	src/athread/listing.c src/athread/listing.h \
	src/athread/loader.c src/athread/loader.h \
	src/athread/meetings.c \
	src/athread/mpi/attributes.c src/athread/mpi/attributes.h \
	src/athread/mpi/buffering.c src/athread/mpi/buffering.h \
	src/athread/mpi/buffers.c src/athread/mpi/buffers.h \
	src/athread/mpi/calls.c src/athread/mpi/calls.h \
	src/athread/mpi/collectives.c \
	src/athread/mpi/communicators.c src/athread/mpi/communicators.h \
	src/athread/mpi/constructors.c \
	src/athread/mpi/epochs.c \
	src/athread/mpi/errors.c src/athread/mpi/errors.h \
	src/athread/mpi/file-access.c \
	src/athread/mpi/files.c src/athread/mpi/files.h \
	src/athread/mpi/groups.c src/athread/mpi/groups.h \
	src/athread/mpi/info.c \
	src/athread/mpi/messages.c src/athread/mpi/messages.h \
	src/athread/mpi/objects.c src/athread/mpi/objects.h \
	src/athread/mpi/one-sided.c src/athread/mpi/one-sided.h \
	src/athread/mpi/operation.c src/athread/mpi/operation.h \
	src/athread/mpi/ops.c src/athread/mpi/ops.h \
	src/athread/mpi/packing.c \
	src/athread/mpi/reductions.c \
	src/athread/mpi/requests.c src/athread/mpi/requests.h \
	src/athread/mpi/splitting.c src/athread/mpi/splitting.h \
	src/athread/mpi/topologies.c \
	src/athread/mpi/types.c src/athread/mpi/types.h \
	src/athread/mpi/waiting.c src/athread/mpi/waiting.h \
	src/athread/mpi/windows.c src/athread/mpi/windows.h \
	src/athread/operations.h \
	src/athread/places.c src/athread/places.h \
	src/athread/prices.c src/athread/prices.h \
	src/athread/process.c src/athread/process.h \
	src/athread/profile.c \
	src/athread/registers.c \
	src/athread/remote-ldm.c src/athread/remote-ldm.h \
	src/athread/rma.c \
	src/athread/rma-imports.h \
	src/athread/runtime.h \
	src/athread/shared-ldm.c src/athread/shared-ldm.h \
	src/athread/shared-ldm-calls.c \
	src/athread/sites.c src/athread/sites.h \
	src/athread/spawn.c src/athread/spawn.h \
	src/athread/system-headers.h \
	src/athread/timing-only/cgs.c src/athread/timing-only/cgs.h \
	src/athread/timing-only/conditions.c src/athread/timing-only/conditions.h \
	src/athread/timing-only/cpes.c src/athread/timing-only/cpes.h \
	src/athread/timing-only/files.c src/athread/timing-only/files.h \
	src/athread/timing-only/globals.c src/athread/timing-only/globals.h \
	src/athread/timing-only/inputs.c src/athread/timing-only/inputs.h \
	src/athread/timing-only/library.c src/athread/timing-only/library.h \
	src/athread/timing-only/loops.c \
	src/athread/timing-only/memory.c src/athread/timing-only/memory.h \
	src/athread/timing-only/messages.c src/athread/timing-only/messages.h \
	src/athread/timing-only/paths.c src/athread/timing-only/paths.h \
	src/athread/timing-only/report.c src/athread/timing-only/report.h \
	src/athread/timing-only/samples.c src/athread/timing-only/samples.h \
	src/athread/timing-only/sources.c src/athread/timing-only/sources.h \
	src/athread/timing-only/spawns.c src/athread/timing-only/spawns.h \
	src/athread/timing-only/start.c src/athread/timing-only/start.h \
	src/athread/timing-only/state.h \
	src/athread/timing-only/steering.c src/athread/timing-only/steering.h \
	src/athread/timing-only/trial.c src/athread/timing-only/trial.h \
	src/athread/timing-only/watch.c src/athread/timing-only/watch.h \
	src/athread/timing-only/wiring.c src/athread/timing-only/wiring.h \
	src/athread/transfers.c src/athread/transfers.h \
	src/athread/waits.c src/athread/waits.h \
	src/athread/walks.c \
	src/sim/program.c src/sim/program.h

taihusim_SOURCES += \
	src/cli/bsub.c \
	src/cli/cc.c \
	src/cli/env.c \
	src/cli/exec.c \
	src/cli/operators.cpp \
	src/cli/programs.h

nobase_dist_pkgdata_DATA += \
	src/athread/include/athread.h \
	src/athread/include/crts.h \
	src/athread/include/dma.h \
	src/athread/include/ldm.h \
	src/athread/include/mpi.h \
	src/athread/include/simd.h \
	src/athread/include/slave.h \
	src/athread/include/sunway.h \
	src/athread/include/sw-cxx.h \
	src/athread/include/sw-vectors.h \
	src/athread/include/swlu.h \
	src/athread/include/swperf.h \
	$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/src/athread/include/pro/*.h))

nobase_dist_pkgdata_DATA += \
	examples/athread/Makefile \
	examples/athread/add/host.c \
	examples/athread/add/slave.c \
	examples/athread/gemm/gemm.h \
	examples/athread/gemm/host.c \
	examples/athread/gemm/slave.c \
	examples/athread/gemm/tile.S \
	examples/athread/halo/Makefile \
	examples/athread/halo/halo.h \
	examples/athread/halo/host.cpp \
	examples/athread/halo/slave.c \
	examples/athread/kmeans/blocked.c \
	examples/athread/kmeans/cpe.h \
	examples/athread/kmeans/files-host.c \
	examples/athread/kmeans/files.h \
	examples/athread/kmeans/host.c \
	examples/athread/kmeans/kmeans.h \
	examples/athread/kmeans/level1.c \
	examples/athread/kmeans/level2.c \
	examples/athread/kmeans/level3.c \
	examples/athread/kmeans/means.c \
	examples/athread/overlap/host.c \
	examples/athread/overlap/overlap.h \
	examples/athread/overlap/slave.c \
	examples/athread/sum/host.c \
	examples/athread/sum/slave.c

# What `taihusim env` puts on the PATH: links to the program, under the names of the machine's tools.
stand_ins = taihusim sw5cc sw5cc.new sw5cc.old sw5CC sw5f90 sw5ar sw5ranlib \
	sw9gcc sw9g++ sw9gfortran sw9ar sw9ranlib swgcc swg++ swgfortran swar swranlib \
	swacc swaCC swafort mpicc mpiCC mpicxx mpic++ mpif90 bsub
link_stand_ins = $(MKDIR_P) '$1' && for name in $(stand_ins); do ln -sfr '$2' '$1'/$$name || exit; done

# A link has the age of the program, so a stamp tells make when the list has changed.
all-local: stand-ins.stamp
stand-ins.stamp: Makefile | taihusim$(EXEEXT)
	$(AM_V_GEN)$(call link_stand_ins,stand-ins,taihusim$(EXEEXT)) && touch $@
install-exec-hook:
	$(call link_stand_ins,$(DESTDIR)$(pkglibexecdir)/stand-ins,$(DESTDIR)$(bindir)/taihusim$(EXEEXT))
uninstall-hook:
	rm -f $(addprefix '$(DESTDIR)$(pkglibexecdir)/stand-ins'/,$(stand_ins))
CLEANFILES += stand-ins.stamp $(addprefix stand-ins/,$(stand_ins))
