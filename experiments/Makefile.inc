nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/experiments/*.ini))
