/* XML documents. */
#pragma once

#include <libxml/tree.h>

#include "taihusim.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* `path` only names the text in messages. */
xmlDoc *ts_xml_parse(const char *path, const char *text, gsize size, GError **error);
/* `what` is as for ts_small_file_read(). */
xmlDoc *ts_xml_read(const char *what, const char *path, GError **error);
/* Of xmlNode. */
GPtrArray *ts_xml_select(xmlDoc *document, const char *xpath);
/* Of an attribute, or of an element that holds only text. */
const char *ts_xml_text(const xmlNode *node);
