/* A platform from the inside, for the files that read, check and edit its XML. */
#pragma once

#include "base/xml.h"
#include "machine/platform/platform.h"

#define TS_XPATH_MACHINE "/platform/zone"
#define TS_XPATH_NETWORK TS_XPATH_MACHINE "/cluster"
#define TS_XPATH_CORE_GROUPS TS_XPATH_MACHINE "/zone[starts-with(@id,'cg')]"

struct TsPlatform {
    char *path;
    xmlDoc *document;
    TsMachine machine;
    TsTopology topology;
    gboolean uneven; /* it differs from what its constants say, such as in one link */
    GPtrArray *warnings;
};

/* ---- platform-xml.c ---- */

/* The text of the first attribute that matches, or "". */
const char *ts_platform_text_at(const TsPlatform *platform, const char *xpath);
void ts_platform_replace_at(TsPlatform *platform, const char *xpath, const char *text);
/* Sets a TS_ERROR_INPUT that names the file, and returns FALSE. */
gboolean ts_platform_refuse(const TsPlatform *platform, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* ---- platform-rules.c ---- */

gboolean ts_platform_check_structure(const TsPlatform *platform, GError **error);
/* Refuses what SimGrid would load, and the simulator then ignore. */
gboolean ts_platform_check_effects(const TsPlatform *platform, GError **error);
/* Edits that take effect, though no constant stands for them. */
gboolean ts_platform_has_other_edits(const TsPlatform *platform);

/* ---- platform-groups.c ---- */

/* CGs that the file describes are kept as they are; further ones copy the first. */
void ts_platform_resize_core_groups(TsPlatform *platform, guint count);
/* At --resolution cg the first core group stands for all. */
gboolean ts_platform_check_core_groups_alike(const TsPlatform *platform, gint64 count, GError **error);
