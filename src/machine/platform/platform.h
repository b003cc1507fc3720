/* A platform file: read, checked, edited and cut to size before SimGrid sees it. SimGrid aborts on many
 * faults, so every one that can be found here is. */
#pragma once

#include "machine/platform/constants.h"
#include "machine/platform/topology.h"

#define TS_MAX_NODES 40960
#define TS_MAX_DETAILED_NODES 64

typedef struct TsPlatform TsPlatform;

/* A NULL path reads the shipped TaihuLight; a bare name that is no file reads platforms/NAME.xml. */
TsPlatform *ts_platform_read(const char *path, GError **error);
/* The same, and then ts_platform_change(): what --platform and --set ask for. */
TsPlatform *ts_platform_open(const char *path, char *const *changes, TsJobKinds kinds, GError **error);
/* From the text of ts_platform_xml(). `name` stands for its path. */
TsPlatform *ts_platform_parse(const char *name, const char *xml, GError **error);
void ts_platform_free(TsPlatform *platform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsPlatform, ts_platform_free)

const char *ts_platform_path(const TsPlatform *platform);
const TsMachine *ts_platform_machine(const TsPlatform *platform);
const TsTopology *ts_platform_topology(const TsPlatform *platform);
/* Of char *: things that are allowed but probably not meant. */
const GPtrArray *ts_platform_warnings(const TsPlatform *platform);
/* Whether every constant has the value that the shipped TaihuLight was validated with. */
gboolean ts_platform_is_taihulight(const TsPlatform *platform);

#define TS_TOPOLOGY_KEY "topology"

/* Applies KEY=VALUE, for a constant or for TS_TOPOLOGY_KEY. */
gboolean ts_platform_set(TsPlatform *platform, const char *assignment, GError **error);
/* Applies each of a list, which may be NULL. Refuses a constant that no job of these kinds can feel. */
gboolean ts_platform_change(TsPlatform *platform, char *const *changes, TsJobKinds kinds, GError **error);

/* Keeps the supernodes of a two-level tree that `nodes` needs, and one detailed CG or, if `detailed`, one for
 * each in use. */
gboolean ts_platform_resize(TsPlatform *platform, gint64 nodes, gboolean detailed, GError **error);

char *ts_platform_xml(const TsPlatform *platform);
