/* The domain of every error. */
#include <taihusim.h>

G_DEFINE_QUARK(taihusim_error, ts_error)
