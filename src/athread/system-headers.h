/* The headers of this computer's libraries, whose lines mean nothing to a program's author. */
#pragma once

#include <glib.h>
#include <string.h>

static inline gboolean ts_is_system_header(const char *file)
{
    return g_str_has_prefix(file, "/usr/include/") || (*file == '/' && strstr(file, "/include/c++/") != NULL);
}
