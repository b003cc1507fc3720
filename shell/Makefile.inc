man1_MANS = taihusim.1
CLEANFILES += taihusim.1
EXTRA_DIST += shell/make-man shell/taihusim.1.in

taihusim.1: taihusim$(EXEEXT) shell/make-man shell/taihusim.1.in
	$(AM_V_GEN)$(SHELL) $(srcdir)/shell/make-man ./taihusim$(EXEEXT) $(srcdir)/shell/taihusim.1.in >$@.tmp
	$(AM_V_at)mv $@.tmp $@

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = shell/completion/taihusim
