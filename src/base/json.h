/* JSON objects, such as a result, by dotted keys and as text. */
#pragma once

#include <json-glib/json-glib.h>

/* NULL if `text` is NULL, or anything but an object. */
JsonObject *ts_json_parse(const char *text);

/* By a dotted key such as "time.iteration_s". What is missing, null or of another type is NULL, or NaN. */
JsonNode *ts_json_find(JsonObject *object, const char *key);
double ts_json_number(JsonObject *object, const char *key);
const char *ts_json_text(JsonObject *object, const char *key);
JsonObject *ts_json_object(JsonObject *object, const char *key);
JsonArray *ts_json_list(JsonObject *object, const char *key);

/* These make the objects on the way. A number that is not finite is null. */
void ts_json_set(JsonObject *object, const char *key, JsonNode *value);
void ts_json_set_number(JsonObject *object, const char *key, double value);
/* A whole number, unless it is too large for 64 bits. */
void ts_json_set_count(JsonObject *object, const char *key, double count);
void ts_json_set_text(JsonObject *object, const char *key, const char *text);
/* A list of texts, which need not be UTF-8, under a key without dots. */
void ts_json_set_texts(JsonObject *object, const char *key, const GPtrArray *texts);
/* A new, empty list under a key without dots; and a new object at the end of a list. */
JsonArray *ts_json_add_list(JsonObject *object, const char *key);
JsonObject *ts_json_add_object(JsonArray *list);

/* Indented, and ending in a newline. */
char *ts_json_format(JsonObject *object);
/* On one line, and with no '<', so that it is safe inside a page too. */
void ts_append_json(GString *text, JsonObject *object);
