libcore_la_SOURCES += \
	src/io/cells.c src/io/cells.h \
	src/io/classes.c src/io/classes.h \
	src/io/cluster-plots.h src/io/dendrogram.c src/io/scatter.c \
	src/io/columns.c src/io/columns.h \
	src/io/dataset.c src/io/dataset.h \
	src/io/dialect.c src/io/dialect.h \
	src/io/formats.h \
	src/io/idx.c \
	src/io/image.c \
	src/io/layout.c src/io/layout.h \
	src/io/lines.c src/io/lines.h \
	src/io/matrix.c \
	src/io/npy.c \
	src/io/output.c src/io/output.h \
	src/io/pixels.c src/io/pixels.h \
	src/io/plot.c src/io/plot.h \
	src/io/projection.c src/io/projection.h \
	src/io/quality.c src/io/quality.h \
	src/io/reader.c src/io/reader.h \
	src/io/segmented.c \
	src/io/source.c src/io/source.h \
	src/io/synthetic.c src/io/synthetic.h \
	src/io/table.c \
	src/io/tensor.c src/io/tensor.h \
	src/io/truth.c src/io/truth.h
