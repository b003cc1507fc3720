nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/experiments/*.ini)) experiments/contents.cfg
nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/published/*.csv)) published/README.md
