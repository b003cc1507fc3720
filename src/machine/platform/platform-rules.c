/* What a platform file may hold. Every edit either takes effect or is refused. */
#include "machine/platform/platform-parts.h"

#define FORMAT "1"

/* Refuses the file if any attribute or element matches `xpath`. */
static gboolean forbid(const TsPlatform *platform, const char *xpath, const char *remedy, GError **error)
{
    g_autoptr(GPtrArray) found = ts_xml_select(platform->document, xpath);
    if (found->len == 0)
        return TRUE;
    const xmlNode *node = found->pdata[0];
    if (node->type == XML_ELEMENT_NODE)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %ld: <%s> %s", platform->path,
                    xmlGetLineNo(node), node->name, remedy);
    else
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %ld: %s=\"%s\" %s", platform->path,
                    xmlGetLineNo(node->parent), node->name, ts_xml_text(node), remedy);
    return FALSE;
}

/* Predicates of XPath. */
#define IS_AMONG(what, words) "contains(' " words " ', concat(' ', " what ", ' '))"
#define PART "substring-after(., '-')"
#define IS_NOT_ZERO "translate(., '0. psnum', '') != ''"
#define MESH TS_XPATH_CORE_GROUPS "/cluster"
#define FIXED_SETTINGS "network/model network/crosstraffic network/TCP-gamma surf/precision"
#define OWN_SETTINGS "//config/prop[not(" IS_AMONG("@id", FIXED_SETTINGS) ")]"
#define NO_EFFECT "would have no effect here; remove it"

gboolean ts_platform_check_effects(const TsPlatform *platform, GError **error)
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
        {TS_XPATH_MACHINE "/*[not(self::prop or self::cluster or self::zone[starts-with(@id,'cg')])]",
         NO_EFFECT},
        {TS_XPATH_NETWORK "[2] | " MESH "[2] | " TS_XPATH_CORE_GROUPS "/zone/cluster", NO_EFFECT},
        {TS_XPATH_NETWORK "/@speed[.!='1f']",
         "is not used, and must be \"1f\"; the clocks are those of the core group"},
        {TS_XPATH_NETWORK "/@*[starts-with(name(), 'bb_')]", NO_EFFECT},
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

gboolean ts_platform_has_other_edits(const TsPlatform *platform)
{
    g_autoptr(GPtrArray) found =
        ts_xml_select(platform->document, OWN_SETTINGS
                      " | (//link/@latency | " MESH "/@lat | " TS_XPATH_NETWORK "/@loopback_lat)[" IS_NOT_ZERO
                      "] | " TS_XPATH_NETWORK "/@*[" IS_AMONG("name()", "sharing_policy limiter_link") "]");
    return found->len > 0;
}

gboolean ts_platform_check_structure(const TsPlatform *platform, GError **error)
{
    if (platform->document->intSubset == NULL)
        return ts_platform_refuse(
            platform, error,
            "its second line must be <!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">");
    const char *format = ts_platform_text_at(platform, TS_XPATH_MACHINE "/prop[@id='format']/@value");
    if (*format == '\0')
        return ts_platform_refuse(platform, error,
                                  "it is not a taihusim platform; 'taihusim platform' prints one");
    if (!g_str_equal(format, FORMAT))
        return ts_platform_refuse(platform, error, "it has format %s, and this taihusim reads format " FORMAT,
                                  format);

    g_autoptr(GString) unknown = g_string_new(TS_XPATH_MACHINE "/prop/@id[.!='format'");
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        if (constant->xpath == NULL)
            g_string_append_printf(unknown, " and .!='%s'", constant->key);
    g_string_append_c(unknown, ']');
    return forbid(platform, unknown->str, "is not a property of the machine", error) &&
           forbid(platform, TS_XPATH_MACHINE "/prop/@id[.=../preceding-sibling::prop/@id]", "is given twice",
                  error) &&
           forbid(platform, "//zone/@routing[.!='Full']", "must be \"Full\"", error) &&
           forbid(platform, TS_XPATH_NETWORK "/@prefix[.!='node']", "must be \"node\"", error);
}
