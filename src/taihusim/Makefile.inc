toolkitincludedir = $(includedir)/taihusim
toolkitinclude_HEADERS = \
	src/taihusim/estimate.h \
	src/taihusim/host.h \
	src/taihusim/ini.h \
	src/taihusim/job.h \
	src/taihusim/lanes.h \
	src/taihusim/loops.h \
	src/taihusim/pairs.h \
	src/taihusim/plan.h \
	src/taihusim/sampling.h \
	src/taihusim/shard.h \
	src/taihusim/start.h \
	src/taihusim/text.h
