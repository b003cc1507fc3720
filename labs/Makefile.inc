lab_patterns = $(addprefix labs/,*.ini *.mk *.h) examples/course/*.ini examples/course/*.md \
	$(foreach folder,labs/* labs/*/solution examples/course/* examples/course/*/solution, \
	  $(addprefix $(folder)/,*.ini *.md *.[ch]))
nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(lab_patterns))))
