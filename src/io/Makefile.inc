libcore_la_SOURCES += \
	src/io/archive.c src/io/archive.h \
	src/io/dataset.c src/io/dataset.h \
	src/io/formats.c src/io/formats.h \
	src/io/legend.c src/io/legend.h \
	src/io/load.c \
	src/io/matrix.c \
	src/io/output.c src/io/output.h \
	src/io/parsers.h \
	src/io/precision.c src/io/precision.h \
	src/io/quality.c src/io/quality.h \
	src/io/reader.c src/io/reader.h \
	src/io/scaling.c src/io/scaling.h \
	src/io/source.c src/io/source.h \
	src/io/sparse.c src/io/sparse.h \
	src/io/synthetic.c src/io/synthetic.h \
	src/io/truth.c src/io/truth.h \
	src/io/arrays/idx.c \
	src/io/arrays/npy.c \
	src/io/arrays/tensor.c src/io/arrays/tensor.h \
	src/io/arrays/vecs.c \
	src/io/graphs/edge-columns.c src/io/graphs/edge-columns.h \
	src/io/graphs/edges.c \
	src/io/graphs/matrix-market.c \
	src/io/images/filters.c \
	src/io/images/image.c src/io/images/image.h \
	src/io/images/jpeg.c \
	src/io/images/pixels.c src/io/images/pixels.h \
	src/io/images/png.c \
	src/io/images/sidecars.c src/io/images/sidecars.h \
	src/io/images/tiff.c \
	src/io/images/tiff-page.c src/io/images/tiff-page.h \
	src/io/tables/agreement.c src/io/tables/agreement.h \
	src/io/tables/arff.c \
	src/io/tables/cells.c src/io/tables/cells.h \
	src/io/tables/classes.c src/io/tables/classes.h \
	src/io/tables/column-names.c src/io/tables/column-names.h \
	src/io/tables/columns.c src/io/tables/columns.h \
	src/io/tables/dialect.c src/io/tables/dialect.h \
	src/io/tables/head.c src/io/tables/head.h \
	src/io/tables/keys.c src/io/tables/keys.h \
	src/io/tables/layout.c src/io/tables/layout.h \
	src/io/tables/libsvm.c \
	src/io/tables/lines.c src/io/tables/lines.h \
	src/io/tables/margins.c src/io/tables/margins.h \
	src/io/tables/moments.c src/io/tables/moments.h \
	src/io/tables/review.c src/io/tables/review.h \
	src/io/tables/row-names.c src/io/tables/row-names.h \
	src/io/tables/rows.c src/io/tables/rows.h \
	src/io/tables/samples.c \
	src/io/tables/sheet.c src/io/tables/sheet.h \
	src/io/tables/table.c src/io/tables/table.h \
	src/io/tables/top-row.c src/io/tables/top-row.h \
	src/io/tables/totals.c src/io/tables/totals.h
