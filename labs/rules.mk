# make          builds the program        make run    runs it on practice data, and looks for hazards
# make check    marks it                  make gdb    runs it in the debugger, built without optimisation
#
# Every C file here is part of the program. host.c, and any NAME-host.c, are for the MPE. The others are for
# the CPEs. A check uses the course's own copy of this file.

FLAGS = -std=gnu99 -O2 -msimd
HOST = main.c $(wildcard host.c *-host.c)
SLAVE = $(filter-out $(HOST) reference.c,$(sort $(wildcard *.c)))
SWCC = $(TAIHUSIM) cc $(MACHINE) $(FLAGS)
EXEC = $(TAIHUSIM) exec --ranks=$(RANKS) $(MACHINE)

all: $(LAB)

$(LAB).debug: FLAGS = -std=gnu99 -O0 -g -msimd
$(LAB) $(LAB).debug: $(wildcard *.c *.h) Makefile
	$(if $(SLAVE),$(SWCC) -slave -c $(SLAVE))
	$(SWCC) -host $(HOST) $(SLAVE:.c=.o) -o $@

reference: reference.c $(wildcard *.h)
	$(CC) -O2 $< -lm -o $@

data: reference
	./reference 1 >$@

run: $(LAB) data
	: >answer
	$(EXEC) --check ./$(LAB) data answer
	./reference 1 answer

# The program's code is loaded late, so gdb must keep a breakpoint whose file it does not know yet.
gdb: $(LAB).debug data
	: >answer
	gdb -q -iex 'set breakpoint pending on' $(GDBFLAGS) --args $(EXEC) ./$(LAB).debug data answer

check:
	$(TAIHUSIM) lab check --course $(COURSE)

clean:
	rm -f $(LAB) $(LAB).debug $(SLAVE:.c=.o) reference data answer

.PHONY: all run gdb check clean
.DELETE_ON_ERROR:
.NOTPARALLEL:
