libcore_la_SOURCES += \
	src/views/formats.h \
	src/views/paje.c \
	src/views/report.c \
	src/views/timeline.c src/views/timeline.h \
	src/views/trace-event.c \
	src/views/views.c src/views/views.h

nobase_dist_pkgdata_DATA += \
	report/clusters.js \
	report/common.js \
	report/costs.js \
	report/network.js \
	report/overview.js \
	report/page.css \
	report/page.html \
	report/replay.js \
	report/timeline.js
EXTRA_DIST += report/.eslintrc.json
