# For the SW26010-Pro. Run it as: taihusim env make run
FLAGS = -O3 -msimd -mieee

halo: host.o slave.o
	sw9g++ -mhybrid $^ -o $@
host.o: host.cpp halo.h
	sw9g++ -mhost $(FLAGS) -c $<
slave.o: slave.c halo.h
	sw9gcc -mslave $(FLAGS) -c $<

run: halo
	bsub -I -b -q q_sw_expr -n 1 -cgsp 64 ./halo 20

clean:
	rm -f *.o halo

.PHONY: run clean
