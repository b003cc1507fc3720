# An ordinary Makefile for the machine's own tools. Run it as: taihusim env make run
FLAGS = -std=gnu99 -O3 -msimd -OPT:IEEE_arith=2
BSUB = bsub -I -b -q q_sw_expr -cgsp 64
STARTERS = add/add overlap/overlap sum/sum

all: $(STARTERS) gemm/gemm kmeans/kmeans summa/summa

add/add: add/host.o add/slave.o
overlap/overlap: overlap/host.o overlap/slave.o
sum/sum: sum/host.o sum/slave.o
gemm/gemm: gemm/host.o gemm/slave.o gemm/tile.o
kmeans/kmeans: $(addprefix kmeans/,host.o files-host.o level1.o level2.o level3.o blocked.o means.o)
summa/summa: summa/host.o summa/assign.o summa/means.o
$(STARTERS) gemm/gemm kmeans/kmeans summa/summa:
	mpicc $^ -lm -o $@

%host.o: %host.c $(wildcard */*.h)
	mpicc $(FLAGS) -c $< -o $@
%.o: %.c $(wildcard */*.h)
	sw5cc -slave $(FLAGS) -c $< -o $@
%.o: %.S $(wildcard */*.h)
	sw5cc -slave -c $< -o $@

run: all
	$(BSUB) -n 1 add/add
	$(BSUB) -n 1 overlap/overlap
	$(BSUB) -n 8 sum/sum
	$(BSUB) -n 1 gemm/gemm
	taihusim generate blobs --shape 20000x32 -k 16 --out blobs.csv
	$(BSUB) -n 4 kmeans/kmeans level1 blobs.csv 16 labels.txt 5
	$(BSUB) -n 4 summa/summa 2048 512 256 1

clean:
	rm -f */*.o $(STARTERS) gemm/gemm kmeans/kmeans summa/summa blobs.csv labels.txt

.PHONY: all run clean
