libcore_la_SOURCES += \
	src/io/archive.c src/io/archive.h \
	src/io/arff.c \
	src/io/bannerplot.c src/io/bannerplot.h \
	src/io/cells.c src/io/cells.h \
	src/io/classes.c src/io/classes.h \
	src/io/cluster-plots.h \
	src/io/columns.c src/io/columns.h \
	src/io/dataset.c src/io/dataset.h \
	src/io/dendrogram.c \
	src/io/dialect.c src/io/dialect.h \
	src/io/edges.c \
	src/io/formats.c src/io/formats.h \
	src/io/idx.c \
	src/io/image.c src/io/image.h \
	src/io/jpeg.c \
	src/io/layout.c src/io/layout.h \
	src/io/libsvm.c \
	src/io/lines.c src/io/lines.h \
	src/io/load.c \
	src/io/matrix.c \
	src/io/matrix-market.c \
	src/io/npy.c \
	src/io/output.c src/io/output.h \
	src/io/parsers.h \
	src/io/pictures.c src/io/pictures.h \
	src/io/pixels.c src/io/pixels.h \
	src/io/plot.c src/io/plot.h \
	src/io/png.c \
	src/io/projection.c src/io/projection.h \
	src/io/quality.c src/io/quality.h \
	src/io/reader.c src/io/reader.h \
	src/io/review.c src/io/review.h \
	src/io/scaling.c src/io/scaling.h \
	src/io/scatter.c \
	src/io/segmented.c \
	src/io/sheet.c src/io/sheet.h \
	src/io/source.c src/io/source.h \
	src/io/sparse.c src/io/sparse.h \
	src/io/synthetic.c src/io/synthetic.h \
	src/io/table.c \
	src/io/tensor.c src/io/tensor.h \
	src/io/tiff.c \
	src/io/tiff-page.c src/io/tiff-page.h \
	src/io/truth.c src/io/truth.h \
	src/io/vecs.c
