template_patterns = $(addprefix $(srcdir)/templates/kmeans/,*.[ch] */*.h */Makefile.template)
nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(template_patterns)))
