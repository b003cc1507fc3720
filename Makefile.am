ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(top_srcdir)/src $(DEPS_CFLAGS:-I%=-isystem %) -D_GNU_SOURCE \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	-DTS_PKGDATADIR='"$(pkgdatadir)"'
# Contraction is off so that the canonical distance has the same bits on every host.
AM_CFLAGS = -std=c11 -ffp-contract=off -fvisibility=hidden $(OPENMP_CFLAGS) $(WARN_CFLAGS) $(SANITIZER_FLAGS)
AM_CXXFLAGS = -std=c++17 -fvisibility=hidden -Wall $(SANITIZER_FLAGS)
AM_LDFLAGS = $(OPENMP_CFLAGS) $(SANITIZER_FLAGS)

include_HEADERS = src/taihusim.h
pkgconfigdir = $(libdir)/pkgconfig

# Written at install time, so that it names the prefix that `make install` was given.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)'
	sed -e 's|[@]libdir@|$(libdir)|' -e 's|[@]includedir@|$(includedir)|' -e 's|[@]VERSION@|$(VERSION)|' \
	  $(srcdir)/taihusim.pc.in >'$(DESTDIR)$(pkgconfigdir)/taihusim.pc'
uninstall-local:
	rm -f '$(DESTDIR)$(pkgconfigdir)/taihusim.pc'

noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(DEPS_LIBS)

lib_LTLIBRARIES = libtaihusim.la
libtaihusim_la_SOURCES =
nodist_EXTRA_libtaihusim_la_SOURCES = link-as.cpp
libtaihusim_la_LIBADD = libcore.la
libtaihusim_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0

# The program holds the library and exports its public symbols to plug-ins.
bin_PROGRAMS = taihusim
taihusim_SOURCES =
taihusim_LDADD = libcore.la -lstdc++
taihusim_LDFLAGS = $(AM_LDFLAGS) -export-dynamic

CLEANFILES =
nobase_dist_pkgdata_DATA = platforms/taihulight.xml platforms/taihulight.fit platforms/sw26010-pro.xml \
	examples/minibatch.c
EXTRA_DIST = README.md quickstart taihusim.pc.in $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*))
DISTCLEANFILES = taihusim-data

include src/base/Makefile.inc
include src/machine/Makefile.inc
include src/replay/Makefile.inc
include src/kernels/Makefile.inc
include src/athread/Makefile.inc
include src/compiler/Makefile.inc
include src/algos/Makefile.inc
include src/sim/Makefile.inc
include src/study/Makefile.inc
include src/course/Makefile.inc
include src/io/Makefile.inc
include src/views/Makefile.inc
include src/cli/Makefile.inc
include templates/Makefile.inc
include shell/Makefile.inc
include python/Makefile.inc
include experiments/Makefile.inc
include labs/Makefile.inc
include tests/Makefile.inc
include bench/Makefile.inc
