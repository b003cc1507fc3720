/* Compiled code keeps the sites of the calls that it is in, and each site knows those from which it was
 * inlined. */
#include "athread/callers.h"

#include "athread/system-headers.h"

static guint hash_place(gconstpointer key)
{
    const TsProgramPlace *place = key;
    return g_direct_hash(place->caller) * 31 + g_direct_hash(place->line->site.name);
}

/* A line has a site for each kind of access, and they share its interned name. */
static gboolean equal_places(gconstpointer a, gconstpointer b)
{
    const TsProgramPlace *one = a, *other = b;
    return one->caller == other->caller && one->line->site.name == other->line->site.name;
}

static gboolean is_in_header(const TsExecution *execution, const TsProgramSite *line)
{
    const char *file = ts_image_string(execution->settings.image, line->row->file);
    return g_str_has_suffix(file, ".h") || g_str_has_suffix(file, ".hpp") || g_str_has_prefix(file, "/usr/");
}

static const TsProgramPlace *intern(TsExecution *execution, const TsProgramPlace *caller,
                                    const TsProgramSite *line)
{
    if (execution->places == NULL)
        execution->places = g_hash_table_new(hash_place, equal_places);
    TsProgramPlace wanted = {.site = line->site, .line = line, .caller = caller, .own = line};
    TsProgramPlace *place = g_hash_table_lookup(execution->places, &wanted);
    if (place != NULL)
        return place;
    if (caller != NULL) {
        wanted.site.name = g_strconcat(caller->site.name, ": in ", line->site.name, NULL);
        if (is_in_header(execution, line))
            wanted.own = caller->own;
    }
    place = g_memdup2(&wanted, sizeof wanted);
    g_hash_table_add(execution->places, place);
    return place;
}

/* A recursion is shown once, and code that the compiler has made up, or that a library's header has, not at
 * all. */
static const TsProgramPlace *extend(TsExecution *execution, const TsProgramPlace *caller, guint32 site)
{
    const TsProgramSite *line = &execution->sites[site];
    if (line->row->caller != 0)
        caller = extend(execution, caller, line->row->caller);
    const char *file = ts_image_string(execution->settings.image, line->row->file);
    if (line->row->line == 0 || (caller != NULL && ts_is_system_header(file)))
        return caller;
    for (const TsProgramPlace *earlier = caller; earlier != NULL; earlier = earlier->caller)
        if (earlier->line->site.name == line->site.name)
            return earlier;
    return intern(execution, caller, line);
}

const TsProgramPlace *ts_caller_of(const TsProcessor *self)
{
    const TsRegisters *registers = &self->registers;
    const TsProgramPlace *caller = NULL;
    for (guint32 depth = 1; depth < MIN(registers->depth, TS_MOST_CALLERS); depth++)
        caller = extend(self->rank->execution, caller, registers->callers[depth]);
    return caller;
}

const TsProgramPlace *ts_place_of(const TsProcessor *self)
{
    TsExecution *execution = self->rank->execution;
    const TsProgramPlace *place = extend(execution, ts_caller_of(self), self->registers.site);
    return place != NULL ? place : intern(execution, NULL, ts_site_of(self));
}
