libcore_la_SOURCES += \
	src/algos/fuzzy/basins.c \
	src/algos/fuzzy/descent-ops.c \
	src/algos/fuzzy/descent.c \
	src/algos/fuzzy/factor-ops.c \
	src/algos/fuzzy/fuzzy.c \
	src/algos/fuzzy/phases.h \
	src/algos/fuzzy/linkage.c \
	src/algos/fuzzy/ops.h \
	src/algos/fuzzy/prototypes.c \
	src/algos/fuzzy/r-factor.c \
	src/algos/fuzzy/search.c \
	src/algos/fuzzy/warnings.c
