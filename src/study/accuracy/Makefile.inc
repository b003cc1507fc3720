libcore_la_SOURCES += \
	src/study/accuracy/accuracy.h \
	src/study/accuracy/address-probes.c src/study/accuracy/address-probes.h \
	src/study/accuracy/calibrate.c \
	src/study/accuracy/compare.c \
	src/study/accuracy/logged-programs.c src/study/accuracy/logged-programs.h \
	src/study/accuracy/probe-run.c \
	src/study/accuracy/probes.c src/study/accuracy/probes.h \
	src/study/accuracy/rma-probes.c src/study/accuracy/rma-probes.h \
	src/study/accuracy/row.c src/study/accuracy/row.h \
	src/study/accuracy/validate.c

nobase_dist_pkgdata_DATA += platforms/sw26010-pro.fit
nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/published/programs/*.[ch]))
