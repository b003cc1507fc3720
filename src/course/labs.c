/* Reading a course. A key that is unknown, missing or out of range is refused with its line. */
#include "course/labs.h"

#include <string.h>

#include "base/ini.h"
#include "base/paths.h"
#include "base/text.h"
#include "machine/platform/platform.h"

#define MOST_NUMBER 1e18

static const struct {
    const char *section, *key;
    const char *fallback; /* NULL if the key must be given */
    double most;          /* 0 for a text */
} known_keys[] = {
    {"course", "labs", NULL},
    {"student", "set", ""},
    {"student", "platform", ""},
    {"student", "target-factor", "1", MOST_NUMBER},
    {"lab", "title", NULL},
    {"lab", "minutes", "60", 1e6},
    {"lab", "start", "host.c slave.c"},
    {"lab", "given", "lab.h main.c reference.c"},
    {"lab", "ranks", "1", 4096},
    {"lab", "set", ""},
    {"lab", "platform", ""},
    {"lab", "target", "0", 1e6},
    {"lab", "limit", "0.1", 1e6},
    {"lab", "host-limit", "120", 1e6},
    {"lab", "right-points", "50", 1e6},
    {"lab", "fast-points", "50", 1e6},
    {"lab", "terms", "0", MOST_NUMBER},
    {"advice", "mpe", ""},
    {"advice", "memory", ""},
    {"advice", "dma", ""},
    {"advice", "compute", ""},
    {"advice", "register", ""},
    {"advice", "network", ""},
    {"advice", "other", ""},
    {"need", "measure", NULL},
    {"need", "least", "0", MOST_NUMBER},
    {"need", "most", "1e18", MOST_NUMBER},
    {"need", "says", NULL},
    {"question", "asks", NULL},
    {"question", "run", NULL},
    {"question", "key", NULL},
    {"question", "unit", ""},
    {"question", "within", "0.1", 1},
};

/* ---- Sections ---- */

static gboolean set_key(JsonObject *section, gsize row, const char *place, const char *text, GError **error)
{
    double number = 0;
    if (known_keys[row].most == 0)
        ts_json_set_text(section, known_keys[row].key, text);
    else if (ts_parse_number(place, text, 0, known_keys[row].most, &number, error))
        ts_json_set_number(section, known_keys[row].key, number);
    else
        return FALSE;
    return TRUE;
}

static gboolean add_entry(JsonObject *section, const char *path, const TsIniEntry *entry, GError **error)
{
    g_autofree char *place = g_strdup_printf("%s, line %d: %s", path, entry->line, entry->key);
    g_autoptr(GString) others = g_string_new(NULL);
    for (gsize row = 0; row < G_N_ELEMENTS(known_keys); row++) {
        if (!g_str_equal(known_keys[row].section, ts_json_text(section, "kind")))
            continue;
        if (g_str_equal(known_keys[row].key, entry->key))
            return set_key(section, row, place, entry->value, error);
        g_string_append_printf(others, " %s", known_keys[row].key);
    }
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is no key of [%s], which has:%s", place, entry->section,
                others->str);
    return FALSE;
}

static JsonObject *read_section(const char *path, const TsIniHeader *header, GError **error)
{
    g_auto(GStrv) words = g_strsplit(header->text, " ", 2);
    g_autoptr(JsonObject) section = json_object_new();
    ts_json_set_text(section, "kind", words[0]);
    ts_json_set_text(section, "name", words[1] != NULL ? g_strstrip(words[1]) : "");
    for (guint i = 0; i < header->entries->len; i++)
        if (!add_entry(section, path, header->entries->pdata[i], error))
            return NULL;
    for (gsize row = 0; row < G_N_ELEMENTS(known_keys); row++) {
        if (!g_str_equal(known_keys[row].section, words[0]) ||
            json_object_has_member(section, known_keys[row].key))
            continue;
        if (known_keys[row].fallback == NULL) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s, line %d: [%s] needs the key %s", path,
                        header->line, header->text, known_keys[row].key);
            return NULL;
        }
        set_key(section, row, path, known_keys[row].fallback, NULL);
    }
    return g_steal_pointer(&section);
}

/* `kinds` are the headers that the file may have, of which it must have the first. NAME stands for any. */
static GPtrArray *read_sections(const char *folder, const char *name, const char *kinds, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *first = g_strndup(kinds, strcspn(kinds, "|"));
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_string_printf(pattern, "^(%s)$", kinds);
    g_string_replace(pattern, "NAME", ".+", 0);
    g_autoptr(TsIni) ini = ts_ini_load("the course's file", path, TS_INI_CONTINUED, error);
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    for (guint i = 0; ini != NULL && i < ini->headers->len; i++) {
        const TsIniHeader *header = ini->headers->pdata[i];
        if (!g_regex_match_simple(pattern->str, header->text, 0, 0) ||
            (i == 0) != g_str_equal(header->text, first)) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "%s, line %d: [%s] cannot stand here; the sections are %s, and [%s] comes first",
                        path, header->line, header->text, kinds, first);
            return NULL;
        }
        JsonObject *section = read_section(path, header, error);
        if (section == NULL)
            return NULL;
        g_ptr_array_add(sections, section);
    }
    return ini != NULL ? g_steal_pointer(&sections) : NULL;
}

static GPtrArray *sections_of(const GPtrArray *sections, const char *kind)
{
    GPtrArray *chosen = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    for (guint i = 0; i < sections->len; i++)
        if (g_str_equal(ts_json_text(sections->pdata[i], "kind"), kind))
            g_ptr_array_add(chosen, json_object_ref(sections->pdata[i]));
    return chosen;
}

static JsonObject *advice_of(const GPtrArray *sections)
{
    g_autoptr(GPtrArray) advice = sections_of(sections, "advice");
    return advice->len > 0 ? json_object_ref(advice->pdata[0]) : json_object_new();
}

GStrv ts_course_words(JsonObject *section, const char *key)
{
    return g_regex_split_simple("\\s+", ts_json_text(section, key), 0, 0);
}

/* ---- The course ---- */

static void lab_free(gpointer data)
{
    TsLab *lab = data;
    g_free(lab->name);
    g_free(lab->folder);
    json_object_unref(lab->keys);
    json_object_unref(lab->advice);
    g_ptr_array_unref(lab->needs);
    g_ptr_array_unref(lab->questions);
    g_free(lab);
}

/* NULL if it has none. */
static const char *fault_of(const TsLab *lab)
{
    if (!g_regex_match_simple("^[A-Za-z][A-Za-z0-9_-]*$", lab->name, 0, 0))
        return "a lab's name begins with a letter, and has only letters, digits, - and _";
    if (ts_lab_has_code(lab) && ts_json_number(lab->keys, "target") == 0)
        return "give a target in seconds, or a [question NAME]";
    if (ts_json_number(lab->keys, "target") > ts_json_number(lab->keys, "limit"))
        return "the target is beyond the limit, at which a program is stopped; raise the limit";
    if (strstr(ts_json_text(lab->keys, "start"), "solution/") != NULL ||
        strstr(ts_json_text(lab->keys, "given"), "solution/") != NULL)
        return "students get the files of start and given, so none may be part of a solution";
    return NULL;
}

static gboolean add_lab(TsCourse *course, const char *name, GError **error)
{
    g_autofree char *folder = g_build_filename(course->folder, name, NULL);
    g_autoptr(GPtrArray) sections =
        read_sections(folder, "task.ini", "lab|advice|need NAME|question NAME", error);
    if (sections == NULL)
        return FALSE;
    TsLab *lab = g_new(TsLab, 1);
    *lab = (TsLab){.number = (int)course->labs->len + 1,
                   .name = g_strdup(name),
                   .folder = g_strdup(folder),
                   .keys = json_object_ref(sections->pdata[0]),
                   .advice = advice_of(sections),
                   .needs = sections_of(sections, "need"),
                   .questions = sections_of(sections, "question")};
    g_ptr_array_add(course->labs, lab);
    if (fault_of(lab) != NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s/task.ini: %s", folder, fault_of(lab));
    return fault_of(lab) == NULL;
}

TsCourse *ts_course_read(const char *folder, GError **error)
{
    g_autofree char *path = folder != NULL ? g_strdup(folder) : ts_data_path("labs");
    g_autoptr(GPtrArray) sections = read_sections(path, "course.ini", "course|advice|student NAME", error);
    if (sections == NULL)
        return NULL;
    g_autoptr(TsCourse) course = g_new(TsCourse, 1);
    *course = (TsCourse){.folder = g_steal_pointer(&path),
                         .labs = g_ptr_array_new_with_free_func(lab_free),
                         .students = sections_of(sections, "student"),
                         .advice = advice_of(sections)};
    g_auto(GStrv) names = ts_course_words(sections->pdata[0], "labs");
    for (char **name = names; *name != NULL; name++)
        if (!add_lab(course, *name, error))
            return NULL;
    return g_steal_pointer(&course);
}

void ts_course_free(TsCourse *course)
{
    g_free(course->folder);
    g_ptr_array_unref(course->labs);
    g_ptr_array_unref(course->students);
    json_object_unref(course->advice);
    g_free(course);
}

const TsLab *ts_course_lab(const TsCourse *course, const char *name, GError **error)
{
    for (guint i = 0; i < course->labs->len; i++) {
        const TsLab *lab = course->labs->pdata[i];
        if (g_str_equal(name, lab->name) || g_str_equal(name, ts_text_count(lab->number).text))
            return lab;
    }
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "there is no lab '%s'; 'taihusim lab list' lists them, and --course names another course",
                name);
    return NULL;
}

JsonObject *ts_course_student(const TsCourse *course, const char *name)
{
    for (guint i = 0; i < course->students->len; i++)
        if (g_strcmp0(ts_json_text(course->students->pdata[i], "name"), name) == 0)
            return course->students->pdata[i];
    return NULL;
}

/* ---- One student's machine ---- */

/* A platform is a file in `folder`, or else the name of a shipped one. */
static void change_machine(TsAssignment *assignment, const char *folder, const char *platform, char **changes)
{
    if (platform != NULL && *platform != '\0') {
        g_autofree char *base = g_canonicalize_filename(folder, NULL);
        g_autofree char *path = g_canonicalize_filename(platform, base);
        g_free(assignment->platform);
        assignment->platform = g_strdup(g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : platform);
    }
    for (char **change = changes; change != NULL && *change != NULL; change++)
        g_ptr_array_add(assignment->changes, g_strdup(*change));
}

/* A bad machine is the teacher's to mend, and must not show up as a student's fault. */
static gboolean check_machine(TsAssignment *assignment, GError **error)
{
    TsJobKinds kind = ts_lab_has_code(assignment->lab) ? TS_JOBS_COMPILED : TS_JOBS_RECORDED;
    g_ptr_array_add(assignment->changes, NULL);
    g_autoptr(TsPlatform) platform =
        ts_platform_open(assignment->platform, (char **)assignment->changes->pdata, kind, error);
    if (platform != NULL && assignment->platform != NULL) {
        g_free(assignment->platform);
        assignment->platform = g_canonicalize_filename(ts_platform_path(platform), NULL);
    }
    return platform != NULL;
}

TsAssignment *ts_assignment_new(const TsCourse *course, const TsLab *lab, const char *student,
                                const char *platform, char **changes, GError **error)
{
    JsonObject *own = ts_course_student(course, student);
    if (student != NULL && own == NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s/course.ini has no [student %s]", course->folder,
                    student);
        return NULL;
    }
    double factor = own != NULL ? ts_json_number(own, "target-factor") : 1;
    g_autoptr(TsAssignment) assignment = g_new(TsAssignment, 1);
    *assignment = (TsAssignment){.course = course,
                                 .lab = lab,
                                 .student = own != NULL ? ts_json_text(own, "name") : NULL,
                                 .changes = g_ptr_array_new_with_free_func(g_free),
                                 .target_s = factor * ts_json_number(lab->keys, "target"),
                                 .limit_s = MAX(factor, 1) * ts_json_number(lab->keys, "limit")};
    g_auto(GStrv) of_lab = ts_course_words(lab->keys, "set");
    g_auto(GStrv) of_student = own != NULL ? ts_course_words(own, "set") : NULL;
    change_machine(assignment, lab->folder, ts_json_text(lab->keys, "platform"), of_lab);
    change_machine(assignment, course->folder, own != NULL ? ts_json_text(own, "platform") : NULL,
                   of_student);
    change_machine(assignment, ".", platform, changes);
    return check_machine(assignment, error) ? g_steal_pointer(&assignment) : NULL;
}

void ts_assignment_free(TsAssignment *assignment)
{
    g_free(assignment->platform);
    g_ptr_array_unref(assignment->changes);
    g_free(assignment);
}
