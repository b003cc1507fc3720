libcore_la_SOURCES += src/algos/algos.h

include src/algos/divisive/Makefile.inc
include src/algos/ecvq/Makefile.inc
include src/algos/fuzzy/Makefile.inc
include src/algos/kmeans/Makefile.inc
include src/algos/pic/Makefile.inc

include src/taihusim/Makefile.inc
