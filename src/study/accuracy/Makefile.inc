libcore_la_SOURCES += \
	src/study/accuracy/accuracy.h \
	src/study/accuracy/address-probes.c src/study/accuracy/address-probes.h \
	src/study/accuracy/calibrate.c \
	src/study/accuracy/compare.c \
	src/study/accuracy/probe-run.c \
	src/study/accuracy/probes.c src/study/accuracy/probes.h \
	src/study/accuracy/validate.c

nobase_dist_pkgdata_DATA += platforms/sw26010-pro.fit
