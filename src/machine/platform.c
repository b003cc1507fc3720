/* Reading, editing and cutting a platform's XML. */
#include "machine/platform.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <string.h>

#include "base/paths.h"
#include "machine/prices.h"

#define FORMAT "1"
#define MACHINE "/platform/zone"
#define TREE MACHINE "/cluster[@topology='FAT_TREE']"
#define CORE_GROUPS MACHINE "/zone[starts-with(@id,'cg')]"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

struct TsPlatform {
    char *path;
    xmlDoc *document;
    TsMachine machine;
    gint64 nodes;
    gboolean uneven; /* it differs from what its constants say, such as in one link */
    GPtrArray *warnings;
};

static GPtrArray *select_in(xmlDoc *document, const char *xpath)
{
    g_autoptr(xmlXPathContext) context = xmlXPathNewContext(document);
    g_autoptr(xmlXPathObject) found = xmlXPathEvalExpression(BAD_CAST xpath, context);
    GPtrArray *nodes = g_ptr_array_new();
    for (int i = 0; found != NULL && found->nodesetval != NULL && i < found->nodesetval->nodeNr; i++)
        g_ptr_array_add(nodes, found->nodesetval->nodeTab[i]);
    return nodes;
}

static const char *text_of(const xmlNode *attribute)
{
    const xmlNode *text = attribute->children;
    return text != NULL && text->content != NULL ? (const char *)text->content : "";
}

/* The text of the first attribute that matches, or "". */
static const char *text_at(const TsPlatform *platform, const char *xpath)
{
    g_autoptr(GPtrArray) found = select_in(platform->document, xpath);
    return found->len > 0 ? text_of(found->pdata[0]) : "";
}

static void replace_at(TsPlatform *platform, const char *xpath, const char *text)
{
    g_autoptr(GPtrArray) found = select_in(platform->document, xpath);
    for (guint i = 0; i < found->len; i++)
        xmlNodeSetContent(found->pdata[i], BAD_CAST text);
}

static char *xpath_of(const TsConstant *constant)
{
    return constant->xpath ? g_strdup(constant->xpath)
                           : g_strdup_printf(MACHINE "/prop[@id='%s']/@value", constant->key);
}

G_GNUC_PRINTF(3, 4)
static gboolean refuse(const TsPlatform *platform, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: %s", platform->path, fault);
    return FALSE;
}

static void keep_quiet(void *context G_GNUC_UNUSED, const char *format G_GNUC_UNUSED, ...)
{
}

static xmlDoc *parse(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!ts_small_file_read("the platform", path, &text, &size, error))
        return NULL;
    xmlSetGenericErrorFunc(NULL, keep_quiet); /* libxml2 would print faults of encoding itself */
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    xmlDoc *document = xmlCtxtReadMemory(parser, text, (int)size, NULL, NULL,
                                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (document == NULL) {
        const xmlError *fault = xmlCtxtGetLastError(parser);
        g_autofree char *message = g_strdup(fault && fault->message ? fault->message : "it is empty");
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %d: not well-formed XML: %s", path,
                    fault ? fault->line : 1, g_strchomp(message));
    }
    return document;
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
    g_autoptr(GPtrArray) given = select_in(platform->document, xpath);
    if (given->len > 0)
        return TRUE;
    g_autofree char *path = ts_data_path("platforms/taihulight.xml");
    g_autoptr(xmlDoc) document = parse(path, error);
    if (document == NULL)
        return FALSE;
    g_autoptr(GPtrArray) shipped = select_in(document, xpath);
    g_autoptr(GPtrArray) own = select_in(platform->document, MACHINE "/prop[last()]");
    if (shipped->len > 0) {
        xmlNode *prop = xmlDocCopyNode(((xmlNode *)shipped->pdata[0])->parent, platform->document, 1);
        xmlAddPrevSibling(xmlAddNextSibling(own->pdata[0], prop), xmlNewText(BAD_CAST "\n    "));
    }
    return TRUE;
}

static gboolean read_constant(TsPlatform *platform, const TsConstant *constant, GError **error)
{
    g_autofree char *xpath = xpath_of(constant);
    if (constant->optional && !inherit_constant(platform, xpath, error))
        return FALSE;
    g_autoptr(GPtrArray) found = select_in(platform->document, xpath);
    if (found->len == 0)
        return refuse(platform, error, "it lacks the constant %s; 'taihusim platform' prints a whole file",
                      constant->key);
    for (guint i = 0; i < found->len; i++) {
        const xmlNode *attribute = found->pdata[i];
        g_autofree char *what = g_strdup_printf("%s, line %ld, %s", platform->path,
                                                xmlGetLineNo(attribute->parent), constant->key);
        double value = 0;
        if (!ts_constant_parse(constant, what, text_of(attribute), &value, error))
            return FALSE;
        warn_of_bits(platform, what, text_of(attribute));
        /* SimGrid knows no Hz, and no space before a unit. */
        if (constant->unit == TS_UNIT_CLOCK || strchr(text_of(attribute), ' ') != NULL)
            xmlNodeSetContent(found->pdata[i], BAD_CAST ts_constant_text(constant, value).text);
        if (i == 0)
            G_STRUCT_MEMBER(double, &platform->machine, constant->offset) = value;
        platform->uneven |= value != G_STRUCT_MEMBER(double, &platform->machine, constant->offset);
    }
    return TRUE;
}

static gboolean read_topology(TsPlatform *platform, GError **error)
{
    const char *shape = text_at(platform, TREE "/@topo_parameters");
    g_auto(GStrv) parts =
        g_regex_split_simple("^2;([1-9][0-9]{0,3}),([1-9][0-9]{0,4});1,([1-9][0-9]{0,3});1,1$", shape, 0, 0);
    if (g_strv_length(parts) < 4)
        return refuse(platform, error,
                      "it needs a FAT_TREE cluster whose topo_parameters are "
                      "\"2;NODES,SUPERNODES;1,UPLINKS;1,1\", not \"%s\"",
                      shape);
    platform->machine.supernode_nodes = g_ascii_strtod(parts[1], NULL);
    platform->machine.uplinks = g_ascii_strtod(parts[3], NULL);
    platform->nodes = (gint64)(platform->machine.supernode_nodes * g_ascii_strtod(parts[2], NULL));

    g_autofree char *radical = g_strdup_printf("0-%" G_GINT64_FORMAT, platform->nodes - 1);
    if (!g_str_equal(text_at(platform, TREE "/@radical"), radical))
        return refuse(platform, error, "the fat tree has %s nodes, so its radical must be \"%s\"",
                      ts_text_count(platform->nodes).text, radical);
    return TRUE;
}

/* Refuses the file if any attribute or element matches `xpath`. */
static gboolean forbid(const TsPlatform *platform, const char *xpath, const char *remedy, GError **error)
{
    g_autoptr(GPtrArray) found = select_in(platform->document, xpath);
    if (found->len == 0)
        return TRUE;
    const xmlNode *node = found->pdata[0];
    if (node->type == XML_ELEMENT_NODE)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %ld: <%s> %s", platform->path,
                    xmlGetLineNo(node), node->name, remedy);
    else
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %ld: %s=\"%s\" %s", platform->path,
                    xmlGetLineNo(node->parent), node->name, text_of(node), remedy);
    return FALSE;
}

/* Predicates of XPath. */
#define IS_AMONG(what, words) "contains(' " words " ', concat(' ', " what ", ' '))"
#define PART "substring-after(., '-')"
#define IS_NOT_ZERO "translate(., '0. psnum', '') != ''"
#define MESH CORE_GROUPS "/cluster"
#define FIXED_SETTINGS "network/model network/crosstraffic network/TCP-gamma surf/precision"
#define NO_EFFECT "would have no effect here; remove it"

/* What SimGrid would load, and the simulator then ignore. */
static gboolean check_all_takes_effect(const TsPlatform *platform, GError **error)
{
    static const struct {
        const char *xpath, *remedy;
    } rules[] = {
        {"//config/prop[@id='network/model']/@value[.!='CM02']",
         "is not the network model that the constants are for; it must be \"CM02\""},
        {"//config/prop[@id='network/crosstraffic']/@value[not(" IS_AMONG(".", "0 no off false") ")]",
         "of network/crosstraffic must be \"0\""},
        {"//config/prop[@id='network/TCP-gamma']/@value[number(.)!=0]", "of network/TCP-gamma must be \"0\""},
        {"//config/prop[@id='surf/precision']/@value[.!='1e-12']", "of surf/precision must be \"1e-12\""},
        {"//*[not(" IS_AMONG("name()", "platform config prop zone cluster host link") ")]", NO_EFFECT},
        {"//prop[not(parent::config) and not(../parent::platform)]", NO_EFFECT},
        {MACHINE "/*[not(self::prop or @topology='FAT_TREE' or self::zone[starts-with(@id,'cg')])]",
         NO_EFFECT},
        {TREE "[2] | " MESH "[2] | " CORE_GROUPS "/zone/cluster", NO_EFFECT},
        {TREE "/@speed[.!='1f']", "is not used, and must be \"1f\"; the clocks are those of the core group"},
        {TREE "/@*[starts-with(name(), 'bb_')]", NO_EFFECT},
        {MESH "/@radical[.!='0-63']", "must be \"0-63\": a mesh has 8 x 8 CPEs"},
        {MESH
         "/@*[not(" IS_AMONG("name()", "id prefix suffix radical speed bw lat bb_bw bb_lat") " or " IS_AMONG(
             ".", "SHARED FLAT") " or (name()='core' and .='1'))]",
         NO_EFFECT},
        {"//host/@*[not(" IS_AMONG("name()", "id speed") " or (name()='core' and .='1'))]", NO_EFFECT},
        {"//link/@*[not(" IS_AMONG("name()", "id bandwidth latency") " or .='SHARED')]", NO_EFFECT},
        {"//host/@id[" PART "!='mpe']", "is no part of a core group"},
        {"//link/@id[not(" IS_AMONG(PART, "mpe-copy data0 data1 data2 data3") " or " IS_AMONG(
             "translate(" PART ", '01234567', '00000000')", "row0 column0") ")]",
         "is no part of a core group"},
        {"//link[contains(@id, '-mpe-copy')]/@latency[" IS_NOT_ZERO "]", "is not used, and must be \"0s\""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
        if (!forbid(platform, rules[i].xpath, rules[i].remedy, error))
            return FALSE;
    return TRUE;
}

/* Edits that take effect, though no constant stands for them. */
static gboolean has_other_edits(const TsPlatform *platform)
{
    g_autoptr(GPtrArray) found =
        select_in(platform->document,
                  "//config/prop[not(" IS_AMONG(
                      "@id", FIXED_SETTINGS) ")] | (//link/@latency | " MESH "/@lat | " TREE
                                             "/@loopback_lat)[" IS_NOT_ZERO "] | " TREE
                                             "/@*[" IS_AMONG("name()", "sharing_policy limiter_link") "]");
    return found->len > 0;
}

static gboolean check_structure(const TsPlatform *platform, GError **error)
{
    if (platform->document->intSubset == NULL)
        return refuse(
            platform, error,
            "its second line must be <!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">");
    const char *format = text_at(platform, MACHINE "/prop[@id='format']/@value");
    if (*format == '\0')
        return refuse(platform, error, "it is not a taihusim platform; 'taihusim platform' prints one");
    if (!g_str_equal(format, FORMAT))
        return refuse(platform, error, "it has format %s, and this taihusim reads format " FORMAT, format);

    g_autoptr(GString) unknown = g_string_new(MACHINE "/prop/@id[.!='format'");
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        if (constant->xpath == NULL)
            g_string_append_printf(unknown, " and .!='%s'", constant->key);
    g_string_append_c(unknown, ']');
    return forbid(platform, unknown->str, "is not a property of the machine", error) &&
           forbid(platform, MACHINE "/prop/@id[.=../preceding-sibling::prop/@id]", "is given twice", error) &&
           forbid(platform, "//zone/@routing[.!='Full']", "must be \"Full\"", error) &&
           forbid(platform, TREE "/@prefix[.!='node']", "must be \"node\"", error);
}

static char *locate(const char *path)
{
    if (path != NULL && g_file_test(path, G_FILE_TEST_EXISTS))
        return g_strdup(path);
    g_autofree char *relative = g_strconcat("platforms/", path ? path : "taihulight", ".xml", NULL);
    g_autofree char *shipped = ts_data_path(relative);
    return g_strdup(path == NULL || g_file_test(shipped, G_FILE_TEST_EXISTS) ? shipped : path);
}

TsPlatform *ts_platform_read(const char *path, GError **error)
{
    g_autoptr(TsPlatform) platform = g_new0(TsPlatform, 1);
    platform->path = locate(path);
    platform->warnings = g_ptr_array_new_with_free_func(g_free);
    platform->document = parse(platform->path, error);
    if (platform->document == NULL || !check_structure(platform, error) || !read_topology(platform, error))
        return NULL;
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        if (g_strcmp0(constant->xpath, "") != 0 && !read_constant(platform, constant, error))
            return NULL;
    if (!check_all_takes_effect(platform, error))
        return NULL;
    platform->uneven |= has_other_edits(platform);
    ts_prices_derive(&platform->machine);
    return g_steal_pointer(&platform);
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

const GPtrArray *ts_platform_warnings(const TsPlatform *platform)
{
    return platform->warnings;
}

gboolean ts_platform_is_taihulight(const TsPlatform *platform)
{
    g_autoptr(TsPlatform) shipped = ts_platform_read(NULL, NULL);
    if (shipped == NULL || platform->uneven)
        return FALSE;
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++) {
        double own = ts_constant_value(constant, &platform->machine);
        double published = ts_constant_value(constant, &shipped->machine);
        if (constant->offset == offsetof(TsMachine, supernode_nodes))
            published =
                MIN(published, MAX(own, platform->nodes)); /* a small machine is part of a supernode */
        if (ABS(own - published) > 1e-9 * published)
            return FALSE;
    }
    return TRUE;
}

static void write_topology(TsPlatform *platform, gint64 nodes)
{
    gint64 width = MIN(nodes, (gint64)platform->machine.supernode_nodes);
    gint64 supernodes = (nodes + width - 1) / width;
    platform->nodes = width * supernodes;
    g_autofree char *radical = g_strdup_printf("0-%d", (int)platform->nodes - 1);
    g_autofree char *shape =
        g_strdup_printf("2;%d,%d;1,%d;1,1", (int)width, (int)supernodes, (int)platform->machine.uplinks);
    replace_at(platform, TREE "/@radical", radical);
    replace_at(platform, TREE "/@topo_parameters", shape);
}

gboolean ts_platform_set(TsPlatform *platform, const char *assignment, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--set: '%s' is not KEY=VALUE, such as ldm=128KiB",
                    assignment);
        return FALSE;
    }
    const TsConstant *constant = ts_constant_find(g_strstrip(parts[0]), error);
    g_autofree char *what = g_strconcat("--set ", parts[0], NULL);
    double value = 0;
    if (constant == NULL || !ts_constant_parse(constant, what, g_strstrip(parts[1]), &value, error))
        return FALSE;
    warn_of_bits(platform, what, parts[1]);

    G_STRUCT_MEMBER(double, &platform->machine, constant->offset) = value;
    ts_prices_derive(&platform->machine);
    g_autofree char *xpath = xpath_of(constant);
    if (*xpath == '\0')
        write_topology(platform, platform->nodes);
    else
        replace_at(platform, xpath, ts_constant_text(constant, value).text);
    return TRUE;
}

static void rename_core_group(xmlNode *element, const char *name)
{
    for (xmlAttr *attribute = element->properties; attribute != NULL; attribute = attribute->next) {
        const char *text = text_of((xmlNode *)attribute);
        if (g_str_has_prefix(text, "cg0")) {
            g_autofree char *renamed = g_strconcat(name, text + strlen("cg0"), NULL);
            xmlNodeSetContent((xmlNode *)attribute, BAD_CAST renamed);
        }
    }
    for (xmlNode *child = xmlFirstElementChild(element); child != NULL; child = xmlNextElementSibling(child))
        rename_core_group(child, name);
}

static void remove_element(xmlNode *element)
{
    xmlUnlinkNode(element);
    xmlFreeNode(element);
}

/* CGs that the file describes are kept as they are; further ones copy the first. */
static void resize_core_groups(TsPlatform *platform, guint count)
{
    g_autoptr(GPtrArray) groups = select_in(platform->document, CORE_GROUPS);
    for (guint i = count; i < groups->len; i++)
        remove_element(groups->pdata[i]);
    xmlNode *last = groups->len > 0 ? groups->pdata[groups->len - 1] : NULL;
    for (guint i = groups->len; last != NULL && i < count; i++) {
        g_autofree char *name = g_strdup_printf("cg%u", i);
        last = xmlAddNextSibling(last, xmlCopyNode(groups->pdata[0], 1));
        rename_core_group(last, name);
        xmlAddPrevSibling(last, xmlNewText(BAD_CAST "\n    "));
    }
}

/* Whether two parts of core groups have the same values, though their names differ. */
static gboolean parts_alike(xmlNode *own, xmlNode *other)
{
    for (const xmlAttr *attribute = own->properties; attribute != NULL; attribute = attribute->next) {
        const xmlAttr *twin = xmlHasProp(other, attribute->name);
        const char *text = text_of((const xmlNode *)attribute);
        if (!g_str_has_prefix(text, "cg") &&
            (twin == NULL || !g_str_equal(text, text_of((const xmlNode *)twin))))
            return FALSE;
    }
    own = xmlFirstElementChild(own);
    other = xmlFirstElementChild(other);
    while (own != NULL && other != NULL && parts_alike(own, other)) {
        own = xmlNextElementSibling(own);
        other = xmlNextElementSibling(other);
    }
    return own == NULL && other == NULL;
}

/* At --resolution cg the first core group stands for all. */
static gboolean check_core_groups_alike(const TsPlatform *platform, gint64 count, GError **error)
{
    g_autoptr(GPtrArray) groups = select_in(platform->document, CORE_GROUPS);
    for (guint i = 1; i < MIN(groups->len, count); i++)
        if (!parts_alike(groups->pdata[i], groups->pdata[0]))
            return refuse(
                platform, error,
                "the core group at line %ld differs from the first; give --resolution cpe, which uses each",
                xmlGetLineNo(groups->pdata[i]));
    return TRUE;
}

gboolean ts_platform_resize(TsPlatform *platform, gint64 nodes, gboolean detailed, GError **error)
{
    if (nodes > platform->nodes)
        return refuse(platform, error, "it has %s nodes, fewer than --nodes %s",
                      ts_text_count(platform->nodes).text, ts_text_count(nodes).text);
    if (detailed && nodes > TS_MAX_DETAILED_NODES) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--resolution cpe goes up to %d nodes, not %s; --resolution cg gives the same time",
                    TS_MAX_DETAILED_NODES, ts_text_count(nodes).text);
        return FALSE;
    }
    if (!detailed &&
        !check_core_groups_alike(platform, nodes * (gint64)platform->machine.cgs_per_node, error))
        return FALSE;
    write_topology(platform, nodes);
    resize_core_groups(platform, detailed ? nodes * platform->machine.cgs_per_node : 1);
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
