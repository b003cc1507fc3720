libcore_la_SOURCES += \
	src/views/chart-frame.c src/views/chart-frame.h \
	src/views/chart-kinds.c src/views/chart-kinds.h \
	src/views/cluster-plots.h \
	src/views/comparison.c \
	src/views/figure.h \
	src/views/formats.h \
	src/views/linkage-plots.c \
	src/views/page.c \
	src/views/paje.c \
	src/views/pictures.c src/views/pictures.h \
	src/views/plot.c src/views/plot.h \
	src/views/projection.c src/views/projection.h \
	src/views/report.c \
	src/views/scatter.c \
	src/views/segmented.c \
	src/views/timeline.c src/views/timeline.h \
	src/views/trace-event.c \
	src/views/views.c src/views/views.h
taihusim_SOURCES += src/cli/compare.c

nobase_dist_pkgdata_DATA += \
	report/advice.js \
	report/changes.js \
	report/clusters.js \
	report/common.js \
	report/costs.js \
	report/cut.js \
	report/edits.js \
	report/headline.js \
	report/kernels.js \
	report/ldm.js \
	report/looks.js \
	report/main.js \
	report/mesh.js \
	report/network.js \
	report/page.css \
	report/page.html \
	report/pipeline.js \
	report/readout.js \
	report/replay.js \
	report/roofline.js \
	report/runs.js \
	report/shares.js \
	report/source.js \
	report/timeline.js \
	report/tracks.js
EXTRA_DIST += report/.eslintrc.json
