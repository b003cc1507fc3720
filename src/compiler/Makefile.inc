# The compiler is a program of its own, so that nothing else loads LLVM.
if HAVE_LLVM
pkglibexec_PROGRAMS = taihusim-cc
endif
taihusim_cc_SOURCES = \
	src/cli/cc-main.c \
	src/compiler/accesses.c \
	src/compiler/aliases.c src/compiler/aliases.h \
	src/compiler/assembly/convention.c src/compiler/assembly/convention.h \
	src/compiler/assembly/directives.c src/compiler/assembly/directives.h \
	src/compiler/assembly/emitter.c src/compiler/assembly/emitter.h \
	src/compiler/assembly/functions.c src/compiler/assembly/functions.h \
	src/compiler/assembly/inline.c src/compiler/assembly/inline.h \
	src/compiler/assembly/instructions.c src/compiler/assembly/instructions.h \
	src/compiler/assembly/object.c src/compiler/assembly/object.h \
	src/compiler/assembly/operands.c src/compiler/assembly/operands.h \
	src/compiler/assembly/parse.c src/compiler/assembly/parse.h \
	src/compiler/assembly/translate.c src/compiler/assembly/translate.h \
	src/compiler/assembly/unit.c src/compiler/assembly/unit.h \
	src/compiler/assembly/variables.c src/compiler/assembly/variables.h \
	src/compiler/assembly/written.c src/compiler/assembly/written.h \
	src/compiler/callers.c \
	src/compiler/calls.c \
	src/compiler/cxx.c src/compiler/cxx.h \
	src/compiler/data-cache.c \
	src/compiler/debug.c \
	src/compiler/dialect.c src/compiler/dialect.h \
	src/compiler/driver.c src/compiler/driver.h \
	src/compiler/early-loads.c src/compiler/early-loads.h \
	src/compiler/exposed.c src/compiler/exposed.h \
	src/compiler/files.c src/compiler/files.h \
	src/compiler/flow.c src/compiler/flow.h \
	src/compiler/halves.c src/compiler/halves.h \
	src/compiler/intents.c src/compiler/intents.h \
	src/compiler/ir.c src/compiler/ir.h \
	src/compiler/library-values.c src/compiler/library-values.h \
	src/compiler/linear.c src/compiler/linear.h \
	src/compiler/link.c src/compiler/link.h \
	src/compiler/listing.c src/compiler/listing.h \
	src/compiler/lowering.c src/compiler/lowering.h \
	src/compiler/monotone.c src/compiler/monotone.h \
	src/compiler/nodes.h \
	src/compiler/objects.c src/compiler/objects.h \
	src/compiler/operations.c src/compiler/operations.h \
	src/compiler/optimise.c src/compiler/optimise.h \
	src/compiler/options.c src/compiler/options.h \
	src/compiler/origins.c src/compiler/origins.h \
	src/compiler/own-lines.c src/compiler/own-lines.h \
	src/compiler/passes.h \
	src/compiler/polling.c \
	src/compiler/remote-addresses.c src/compiler/remote-addresses.h \
	src/compiler/schedule.c src/compiler/schedule.h \
	src/compiler/select.c src/compiler/select.h \
	src/compiler/shuffles.c src/compiler/shuffles.h \
	src/compiler/signals.c src/compiler/signals.h \
	src/compiler/skips.c src/compiler/skips.h \
	src/compiler/storage.c \
	src/compiler/sums.c src/compiler/sums.h \
	src/compiler/symbols.c \
	src/compiler/target.c src/compiler/target.h \
	src/compiler/threads.c \
	src/compiler/timing.c \
	src/compiler/values.c src/compiler/values.h \
	src/compiler/volatiles.c src/compiler/volatiles.h \
	src/compiler/walks.c src/compiler/walks.h \
	src/compiler/watches.c
taihusim_cc_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS)
taihusim_cc_LDADD = libcore.la -lstdc++ $(LLVM_LIBS)
