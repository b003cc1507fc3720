/* Reads XML by libxml2, with its faults as errors, and finds things in it by XPath. */
#include "base/xml.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

#include "base/paths.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

static void keep_quiet(void *context G_GNUC_UNUSED, const char *format G_GNUC_UNUSED, ...)
{
}

xmlDoc *ts_xml_parse(const char *path, const char *text, gsize size, GError **error)
{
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

xmlDoc *ts_xml_read(const char *what, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!ts_small_file_read(what, path, &text, &size, error))
        return NULL;
    return ts_xml_parse(path, text, size, error);
}

GPtrArray *ts_xml_select(xmlDoc *document, const char *xpath)
{
    g_autoptr(xmlXPathContext) context = xmlXPathNewContext(document);
    g_autoptr(xmlXPathObject) found = xmlXPathEvalExpression(BAD_CAST xpath, context);
    GPtrArray *nodes = g_ptr_array_new();
    for (int i = 0; found != NULL && found->nodesetval != NULL && i < found->nodesetval->nodeNr; i++)
        g_ptr_array_add(nodes, found->nodesetval->nodeTab[i]);
    return nodes;
}

const char *ts_xml_text(const xmlNode *node)
{
    const xmlNode *text = node->children;
    return text != NULL && text->content != NULL ? (const char *)text->content : "";
}
