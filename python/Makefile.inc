# `make install sitedir=DIR` puts the Python package elsewhere.
sitedir = $(or $(shell $(PYTHON) -B $(srcdir)/python/site_folder.py '$(prefix)'),$(prefix)/lib/python3/dist-packages)
sitepackagedir = $(sitedir)/taihusim
dist_sitepackage_DATA = \
	python/taihusim/__init__.py \
	python/taihusim/_commands.py \
	python/taihusim/_programs.py \
	python/taihusim/estimators.py \
	python/taihusim/py.typed
EXTRA_DIST += python/pyproject.toml python/site_folder.py
