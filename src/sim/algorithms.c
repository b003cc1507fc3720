/* The list of algorithms, and the loading of plug-ins that add to it. */
#include "sim/algorithms.h"

#include <gmodule.h>

#include "algos/algos.h"

#define ADDRESS_OF(algorithm) &(algorithm),
static const TsAlgorithm *const built_in[] = {TS_BUILT_IN_ALGORITHMS(ADDRESS_OF)};

static GSList *plugged_in;
static GRecMutex plugged_in_lock;

const TsAlgorithm *ts_algorithm_at(guint index)
{
    if (index < G_N_ELEMENTS(built_in))
        return built_in[index];
    g_rec_mutex_lock(&plugged_in_lock);
    const TsAlgorithm *algorithm = g_slist_nth_data(plugged_in, index - G_N_ELEMENTS(built_in));
    g_rec_mutex_unlock(&plugged_in_lock);
    return algorithm;
}

const TsAlgorithm *ts_algorithm_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; ts_algorithm_at(i) != NULL; i++) {
        if (g_str_equal(ts_algorithm_at(i)->name, name))
            return ts_algorithm_at(i);
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", ts_algorithm_at(i)->name);
    }
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "there is no algorithm '%s'; choose from %s", name,
                names->str);
    return NULL;
}

const TsAlgorithm *ts_algorithm_strategy(const TsAlgorithm *algorithm, const char *strategy)
{
    const TsAlgorithm *named = algorithm->is_lloyd && strategy ? ts_algorithm_find(strategy, NULL) : NULL;
    return named != NULL && named->is_lloyd ? named : algorithm;
}

static const char *fault_of(const int *format, const TsAlgorithm *const *slot)
{
    if (format == NULL || slot == NULL || *slot == NULL)
        return "it has no TS_PLUGIN(algorithm) line";
    if (*format != TS_PLUGIN_FORMAT)
        return "it was built for another release of taihusim; build it again against this one";
    const TsAlgorithm *algorithm = *slot;
    if (algorithm->name == NULL || *algorithm->name == '\0' || algorithm->run == NULL)
        return "its algorithm needs a name and a run function";
    if (algorithm->precision != TS_F32 && algorithm->precision != TS_F64)
        return "its precision must be TS_F32 or TS_F64";
    for (const TsOption *option = algorithm->options; option != NULL && option->name != NULL; option++)
        if (option->kind != TS_OPTION_FLAG && option->argument == NULL)
            return "each of its options that takes a value needs an `argument`";
    const TsAlgorithm *namesake = ts_algorithm_find(algorithm->name, NULL);
    return namesake != NULL && namesake != algorithm ? "another algorithm has its name" : NULL;
}

static gboolean load(const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    GModule *module = g_module_open(absolute, G_MODULE_BIND_LOCAL);
    gpointer format = NULL, slot = NULL;
    if (module != NULL && g_module_symbol(module, "ts_plugin_format", &format))
        g_module_symbol(module, "ts_plugin", &slot);
    const char *fault = module ? fault_of(format, slot) : g_module_error();
    if (fault != NULL || slot == NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "cannot use the plug-in %s: %s", path, fault);
        return FALSE;
    }
    gpointer algorithm = *(gpointer *)slot;
    if (g_slist_find(plugged_in, algorithm) == NULL)
        plugged_in = g_slist_append(plugged_in, algorithm);
    return TRUE;
}

gboolean ts_plugin_load(const char *path, GError **error)
{
    g_rec_mutex_lock(&plugged_in_lock);
    gboolean loaded = load(path, error);
    g_rec_mutex_unlock(&plugged_in_lock);
    return loaded;
}
