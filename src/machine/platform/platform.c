/* A platform's constants and its network: reading them, changing them, and cutting the machine to size. */
#include <string.h>

#include "base/paths.h"
#include "machine/mesh/prices.h"
#include "machine/platform/platform-parts.h"

static char *xpath_of(const TsConstant *constant)
{
    return constant->xpath ? g_strdup(constant->xpath)
                           : g_strdup_printf(TS_XPATH_MACHINE "/prop[@id='%s']/@value", constant->key);
}

static void warn_of_bits(TsPlatform *platform, const char *what, const char *text)
{
    if (g_str_has_suffix(text, "bps"))
        g_ptr_array_add(platform->warnings,
                        g_strdup_printf("%s: '%s' is in bits a second; bytes are written Bps", what, text));
}

/* A file from before the constant existed. */
static gboolean inherit_constant(TsPlatform *platform, const char *xpath, GError **error)
{
    g_autoptr(GPtrArray) given = ts_xml_select(platform->document, xpath);
    if (given->len > 0)
        return TRUE;
    g_autofree char *path = ts_data_path("platforms/taihulight.xml");
    g_autoptr(xmlDoc) document = ts_xml_read("the platform", path, error);
    if (document == NULL)
        return FALSE;
    g_autoptr(GPtrArray) shipped = ts_xml_select(document, xpath);
    g_autoptr(GPtrArray) own = ts_xml_select(platform->document, TS_XPATH_MACHINE "/prop[last()]");
    if (shipped->len > 0) {
        xmlNode *prop = xmlDocCopyNode(((xmlNode *)shipped->pdata[0])->parent, platform->document, 1);
        xmlAddPrevSibling(xmlAddNextSibling(own->pdata[0], prop), xmlNewText(BAD_CAST "\n    "));
    }
    return TRUE;
}

/* Version 0.1.0, whose files have no mpe-issue, charged about 80 ns of dma-request-gap only to a request that
 * did not continue the last one, and had a single cache. A file that still has those values does not describe
 * the same machine today, so it inherits these two. A value that its owner has changed stays. */
static void drop_outdated_constants(TsPlatform *platform)
{
    g_autoptr(GPtrArray) outdated =
        ts_xml_select(platform->document, TS_XPATH_MACHINE
                      "[not(prop/@id='mpe-issue')]"
                      "[prop[@id='dma-request-gap'][substring-before(@value,'ns')>=72]"
                      "[substring-before(@value,'ns')<=88]]"
                      "/prop[@id='dma-request-gap' or (@id='mpe-cache' and @value='256KiB')]");
    for (guint i = 0; i < outdated->len; i++) {
        xmlUnlinkNode(outdated->pdata[i]);
        xmlFreeNode(outdated->pdata[i]);
    }
}

static gboolean read_constant(TsPlatform *platform, const TsConstant *constant, GError **error)
{
    g_autofree char *xpath = xpath_of(constant);
    if (constant->optional && !inherit_constant(platform, xpath, error))
        return FALSE;
    g_autoptr(GPtrArray) found = ts_xml_select(platform->document, xpath);
    if (found->len == 0)
        return ts_platform_refuse(platform, error,
                                  "it lacks the constant %s; 'taihusim platform' prints a whole file",
                                  constant->key);
    for (guint i = 0; i < found->len; i++) {
        const xmlNode *attribute = found->pdata[i];
        g_autofree char *what = g_strdup_printf("%s, line %ld, %s", platform->path,
                                                xmlGetLineNo(attribute->parent), constant->key);
        double value = 0;
        if (!ts_constant_parse(constant, what, ts_xml_text(attribute), &value, error))
            return FALSE;
        warn_of_bits(platform, what, ts_xml_text(attribute));
        /* SimGrid knows no Hz, and no space before a unit. */
        if (constant->unit == TS_UNIT_CLOCK || strchr(ts_xml_text(attribute), ' ') != NULL)
            xmlNodeSetContent(found->pdata[i], BAD_CAST ts_constant_text(constant, value).text);
        if (i == 0)
            G_STRUCT_MEMBER(double, &platform->machine, constant->offset) = value;
        platform->uneven |= value != G_STRUCT_MEMBER(double, &platform->machine, constant->offset);
    }
    return TRUE;
}

static char *radical_of(gint64 nodes)
{
    return g_strdup_printf("0-%" G_GINT64_FORMAT, nodes - 1);
}

static void take_topology(TsPlatform *platform, TsTopology topology)
{
    platform->topology = topology;
    platform->machine.supernode_nodes = topology.supernode_nodes;
    platform->machine.uplinks = topology.uplinks;
}

static gboolean read_topology(TsPlatform *platform, GError **error)
{
    TsTopology topology;
    if (!ts_topology_parse(platform->path, ts_platform_text_at(platform, TS_XPATH_NETWORK "/@topology"),
                           ts_platform_text_at(platform, TS_XPATH_NETWORK "/@topo_parameters"), &topology,
                           error))
        return FALSE;
    take_topology(platform, topology);
    g_autofree char *radical = radical_of(topology.nodes);
    if (!g_str_equal(ts_platform_text_at(platform, TS_XPATH_NETWORK "/@radical"), radical))
        return ts_platform_refuse(platform, error, "the %s has %s nodes, so its radical must be \"%s\"",
                                  topology.name, ts_text_count(topology.nodes).text, radical);
    return TRUE;
}

static char *locate(const char *path)
{
    if (path != NULL && g_file_test(path, G_FILE_TEST_EXISTS))
        return g_strdup(path);
    g_autofree char *relative = g_strconcat("platforms/", path ? path : "taihulight", ".xml", NULL);
    g_autofree char *shipped = ts_data_path(relative);
    return g_strdup(path == NULL || g_file_test(shipped, G_FILE_TEST_EXISTS) ? shipped : path);
}

/* Takes the document, which is NULL if it could not be parsed. */
static TsPlatform *from_document(const char *path, xmlDoc *document, GError **error)
{
    g_autoptr(TsPlatform) platform = g_new0(TsPlatform, 1);
    platform->path = g_strdup(path);
    platform->warnings = g_ptr_array_new_with_free_func(g_free);
    platform->document = document;
    if (platform->document == NULL || !ts_platform_check_structure(platform, error) ||
        !read_topology(platform, error))
        return NULL;
    drop_outdated_constants(platform);
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        if (g_strcmp0(constant->xpath, "") != 0 && !read_constant(platform, constant, error))
            return NULL;
    if (!ts_platform_check_effects(platform, error))
        return NULL;
    platform->uneven |= ts_platform_has_other_edits(platform);
    ts_prices_derive(&platform->machine);
    return g_steal_pointer(&platform);
}

TsPlatform *ts_platform_read(const char *path, GError **error)
{
    g_autofree char *located = locate(path);
    return from_document(located, ts_xml_read("the platform", located, error), error);
}

TsPlatform *ts_platform_parse(const char *name, const char *xml, GError **error)
{
    return from_document(name, ts_xml_parse(name, xml, strlen(xml), error), error);
}

void ts_platform_free(TsPlatform *platform)
{
    g_free(platform->path);
    xmlFreeDoc(platform->document);
    g_ptr_array_unref(platform->warnings);
    g_free(platform);
}

const char *ts_platform_path(const TsPlatform *platform)
{
    return platform->path;
}

const TsMachine *ts_platform_machine(const TsPlatform *platform)
{
    return &platform->machine;
}

const TsTopology *ts_platform_topology(const TsPlatform *platform)
{
    return &platform->topology;
}

const GPtrArray *ts_platform_warnings(const TsPlatform *platform)
{
    return platform->warnings;
}

gboolean ts_platform_is_taihulight(const TsPlatform *platform)
{
    g_autoptr(TsPlatform) shipped = ts_platform_read(NULL, NULL);
    if (shipped == NULL || platform->uneven || !platform->topology.is_two_level_tree)
        return FALSE;
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++) {
        double own = ts_constant_value(constant, &platform->machine);
        double published = ts_constant_value(constant, &shipped->machine);
        if (constant->offset == offsetof(TsMachine, supernode_nodes))
            published = MIN(published,
                            MAX(own, platform->topology.nodes)); /* a small machine is part of a supernode */
        if (ABS(own - published) > 1e-9 * published)
            return FALSE;
    }
    return TRUE;
}

static void write_topology(TsPlatform *platform, const char *parameters)
{
    g_autofree char *radical = radical_of(platform->topology.nodes);
    ts_platform_replace_at(platform, TS_XPATH_NETWORK "/@radical", radical);
    ts_platform_replace_at(platform, TS_XPATH_NETWORK "/@topo_parameters", parameters);
}

/* Whole supernodes, enough for so many nodes. */
static void write_tree(TsPlatform *platform, gint64 nodes)
{
    gint64 width = MIN(nodes, (gint64)platform->machine.supernode_nodes);
    gint64 supernodes = (nodes + width - 1) / width;
    platform->topology.nodes = width * supernodes;
    g_autofree char *parameters =
        g_strdup_printf("2;%d,%d;1,%d;1,1", (int)width, (int)supernodes, (int)platform->machine.uplinks);
    write_topology(platform, parameters);
}

/* `text` is such as TORUS:8,8,8. */
static gboolean set_topology(TsPlatform *platform, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    g_autofree char *kind = g_ascii_strup(parts[0] ? parts[0] : "", -1);
    TsTopology topology;
    if (!ts_topology_parse("--set " TS_TOPOLOGY_KEY, kind, parts[0] && parts[1] ? parts[1] : "", &topology,
                           error))
        return FALSE;
    take_topology(platform, topology);
    ts_platform_replace_at(platform, TS_XPATH_NETWORK "/@topology", kind);
    write_topology(platform, parts[1]);
    return TRUE;
}

static gboolean check_felt(const TsConstant *constant, TsJobKinds kinds, GError **error)
{
    static const char *const names[] = {[TS_JOBS_RECORDED] =
                                            "built-in algorithms and plug-ins ('taihusim run')",
                                        [TS_JOBS_COMPILED] = "compiled programs ('taihusim exec')"};
    if (ts_constant_is_felt(constant, kinds))
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "--set %s would have no effect here, as only %s feel it; leave it out", constant->key,
                names[constant->felt_by]);
    return FALSE;
}

static gboolean check_chip_has(const TsPlatform *platform, const TsConstant *constant, TsJobKinds kinds,
                               GError **error)
{
    const char *generation = ts_platform_text_at(platform, TS_XPATH_MACHINE "/prop[@id='generation']/@value");
    if (!constant->is_pro_only || kinds == TS_JOBS_ALL ||
        g_ascii_strtod(generation, NULL) >= TS_PRO_GENERATION)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "--set %s would have no effect here, as only the SW26010-Pro has that part; leave it out, or "
                "give --platform sw26010-pro",
                constant->key);
    return FALSE;
}

static gboolean set_constant(TsPlatform *platform, const char *assignment, TsJobKinds kinds, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--set: '%s' is not KEY=VALUE, such as ldm=128KiB",
                    assignment);
        return FALSE;
    }
    if (g_str_equal(g_strstrip(parts[0]), TS_TOPOLOGY_KEY))
        return set_topology(platform, g_strstrip(parts[1]), error);
    const TsConstant *constant = ts_constant_find(parts[0], error);
    g_autofree char *what = g_strconcat("--set ", parts[0], NULL);
    double value = 0;
    if (constant == NULL || !check_felt(constant, kinds, error) ||
        !check_chip_has(platform, constant, kinds, error) ||
        !ts_constant_parse(constant, what, g_strstrip(parts[1]), &value, error))
        return FALSE;
    warn_of_bits(platform, what, parts[1]);
    g_autofree char *xpath = xpath_of(constant);
    if (*xpath == '\0' && !platform->topology.is_two_level_tree)
        return ts_platform_refuse(
            platform, error,
            "%s changes a two-level fat tree, and this network is a %s; use --set " TS_TOPOLOGY_KEY, what,
            platform->topology.name);

    G_STRUCT_MEMBER(double, &platform->machine, constant->offset) = value;
    ts_prices_derive(&platform->machine);
    if (*xpath == '\0')
        write_tree(platform, platform->topology.nodes);
    else
        ts_platform_replace_at(platform, xpath, ts_constant_text(constant, value).text);
    return TRUE;
}

gboolean ts_platform_change(TsPlatform *platform, char *const *changes, TsJobKinds kinds, GError **error)
{
    for (; changes != NULL && *changes != NULL; changes++)
        if (!set_constant(platform, *changes, kinds, error))
            return FALSE;
    return TRUE;
}

gboolean ts_platform_set(TsPlatform *platform, const char *assignment, GError **error)
{
    return set_constant(platform, assignment, TS_JOBS_ALL, error);
}

TsPlatform *ts_platform_open(const char *path, char *const *changes, TsJobKinds kinds, GError **error)
{
    g_autoptr(TsPlatform) platform = ts_platform_read(path, error);
    if (platform == NULL || !ts_platform_change(platform, changes, kinds, error))
        return NULL;
    return g_steal_pointer(&platform);
}

gboolean ts_platform_resize(TsPlatform *platform, gint64 nodes, gboolean detailed, GError **error)
{
    if (nodes > platform->topology.nodes)
        return ts_platform_refuse(platform, error, "it has %s nodes, fewer than --nodes %s",
                                  ts_text_count(platform->topology.nodes).text, ts_text_count(nodes).text);
    if (detailed && nodes > TS_MAX_DETAILED_NODES) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--resolution cpe goes up to %d nodes, not %s; --resolution cg gives the same time",
                    TS_MAX_DETAILED_NODES, ts_text_count(nodes).text);
        return FALSE;
    }
    if (!detailed &&
        !ts_platform_check_core_groups_alike(platform, nodes * (gint64)platform->machine.cgs_per_node, error))
        return FALSE;
    if (platform->topology.is_two_level_tree)
        write_tree(platform, nodes);
    else if (platform->machine.slow_uplinks > 0)
        return ts_platform_refuse(platform, error,
                                  "slow-uplinks needs a two-level fat tree, and this network is a %s",
                                  platform->topology.name);
    ts_platform_resize_core_groups(platform, detailed ? nodes * platform->machine.cgs_per_node : 1);
    return TRUE;
}

char *ts_platform_xml(const TsPlatform *platform)
{
    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpMemory(platform->document, &text, &size);
    char *own = g_strndup((const char *)text, size);
    xmlFree(text);
    return own;
}
