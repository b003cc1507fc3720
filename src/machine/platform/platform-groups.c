/* The zones of a platform that describe its core groups. */
#include <string.h>

#include "machine/platform/platform-parts.h"

static void rename_core_group(xmlNode *element, const char *name)
{
    for (xmlAttr *attribute = element->properties; attribute != NULL; attribute = attribute->next) {
        const char *text = ts_xml_text((xmlNode *)attribute);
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

void ts_platform_resize_core_groups(TsPlatform *platform, guint count)
{
    g_autoptr(GPtrArray) groups = ts_xml_select(platform->document, TS_XPATH_CORE_GROUPS);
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
        const char *text = ts_xml_text((const xmlNode *)attribute);
        if (!g_str_has_prefix(text, "cg") &&
            (twin == NULL || !g_str_equal(text, ts_xml_text((const xmlNode *)twin))))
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

gboolean ts_platform_check_core_groups_alike(const TsPlatform *platform, gint64 count, GError **error)
{
    g_autoptr(GPtrArray) groups = ts_xml_select(platform->document, TS_XPATH_CORE_GROUPS);
    for (guint i = 1; i < MIN(groups->len, count); i++)
        if (!parts_alike(groups->pdata[i], groups->pdata[0]))
            return ts_platform_refuse(
                platform, error,
                "the core group at line %ld differs from the first; give --resolution cpe, which uses each",
                xmlGetLineNo(groups->pdata[i]));
    return TRUE;
}
