/* The target travels through objects, archives and the linker as named metadata: a row for each source. */
#include "compiler/target.h"

#define TARGET_METADATA "taihusim.target"
#define MOST_LANES 64 /* that LLVM's vectoriser takes */

enum {
    FIELD_SOURCE,
    FIELD_CHIP,
    FIELD_NAME,
    FIELD_XML,
};

static const char *chip_of(const TsTarget *target)
{
    return ts_chip_text(ts_platform_machine(target->platform));
}

static gboolean is_vector_width(double lanes)
{
    return lanes <= MOST_LANES && ((int)lanes & ((int)lanes - 1)) == 0;
}

/* Such as "sw26010-pro with ldm=128KiB". */
static char *name_of(const char *path, char **changes)
{
    GString *name = g_string_new(path != NULL ? path : "taihulight");
    for (char **change = changes; change != NULL && *change != NULL; change++)
        g_string_append_printf(name, "%s %s", change == changes ? " with" : ",", *change);
    return g_string_free(name, FALSE);
}

TsTarget *ts_target_new(const char *path, char **changes, GError **error)
{
    g_autoptr(TsTarget) target = g_new0(TsTarget, 1);
    target->platform = ts_platform_open(path, changes, TS_JOBS_COMPILED, error);
    if (target->platform == NULL)
        return NULL;
    const TsMachine *machine = ts_platform_machine(target->platform);
    if (!is_vector_width(machine->lanes_f32) || !is_vector_width(machine->lanes_f64)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "cannot compile for %s; give the lanes a power of two, up to %d", chip_of(target),
                    MOST_LANES);
        return NULL;
    }
    gboolean is_default = path == NULL && (changes == NULL || *changes == NULL);
    target->name = is_default ? g_strdup("") : name_of(path, changes);
    target->xml = is_default ? g_strdup("") : ts_platform_xml(target->platform);
    return g_steal_pointer(&target);
}

void ts_target_free(TsTarget *target)
{
    g_clear_pointer(&target->platform, ts_platform_free);
    g_free(target->name);
    g_free(target->xml);
    g_free(target);
}

void ts_target_mark(const TsTarget *target, LLVMModuleRef module)
{
    size_t length;
    const char *row[] = {LLVMGetSourceFileName(module, &length), chip_of(target), target->name, target->xml,
                         NULL};
    ts_ir_add_row(module, TARGET_METADATA, row);
}

gboolean ts_target_inherit(TsTarget *target, LLVMModuleRef module, GError **error)
{
    g_autoptr(GPtrArray) rows = ts_ir_rows(module, TARGET_METADATA);
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (*row[FIELD_XML] == '\0' || g_str_equal(row[FIELD_XML], target->xml))
            continue;
        if (*target->xml != '\0') {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "%s was compiled for %s, and an earlier file for %s; compile all files with the same "
                        "--platform and --set",
                        row[FIELD_SOURCE], row[FIELD_NAME], target->name);
            return FALSE;
        }
        TsPlatform *platform = ts_platform_parse(row[FIELD_NAME], row[FIELD_XML], error);
        if (platform == NULL)
            return FALSE;
        ts_platform_free(target->platform);
        g_free(target->name);
        g_free(target->xml);
        *target = (TsTarget){
            .platform = platform, .name = g_strdup(row[FIELD_NAME]), .xml = g_strdup(row[FIELD_XML])};
    }
    return TRUE;
}

gboolean ts_target_check(const TsTarget *target, LLVMModuleRef module, GError **error)
{
    g_autoptr(GPtrArray) rows = ts_ir_rows(module, TARGET_METADATA);
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (g_str_equal(row[FIELD_CHIP], chip_of(target)))
            continue;
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s was compiled for %s, and this program is for %s; compile all files with the same "
                    "--platform and --set, which 'taihusim env' takes too",
                    row[FIELD_SOURCE], row[FIELD_CHIP], chip_of(target));
        return FALSE;
    }
    return TRUE;
}

void ts_target_list(const TsTarget *target, TsImage *image)
{
    TsImageTarget row = {0};
    row.chip = ts_image_add_string(image, chip_of(target));
    row.name = ts_image_add_string(image, target->name);
    row.xml = ts_image_add_string(image, target->xml);
    ts_image_add(image, TS_TABLE_TARGET, &row);
}
