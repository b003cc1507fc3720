nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/experiments/*.ini)) experiments/contents.cfg
nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/published/*.csv)) published/README.md
# The guide's experiment, with its program.
nobase_dist_pkgdata_DATA += $(addprefix examples/athread/summa/,assign.c host.c means.c scaling.ini summa.h transfers.h)
