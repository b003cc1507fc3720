nobase_dist_pkgdata_DATA += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/experiments/*.ini))
nobase_dist_pkgdata_DATA += \
	published/README.md \
	published/allreduce.csv \
	published/dma.csv \
	published/mpi-bandwidth.csv \
	published/sc18.csv \
	published/stream.csv
