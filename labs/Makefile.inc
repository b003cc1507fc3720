lab_files = $(wildcard $(addprefix $(srcdir)/labs/,*.ini *.[ch] */*.md */*.[ch] */solution/*.md */solution/*.[ch]))
nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(lab_files))
