/* Object files, which hold LLVM's IR, and archives of them. Any `ar` can make one, as it needs no index. */
#include "compiler/objects.h"

#include <archive.h>
#include <archive_entry.h>
#include <elf.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

#include "compiler/cxx.h"

#define BITCODE_MAGIC "BC\xc0\xde"
#define TEXT_MARK "; Written by taihusim cc -S: LLVM IR, not Sunway assembly.\n"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

/* ---- Files ---- */

static GBytes *read_file(const char *path, GError **error)
{
    char *data;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (g_file_get_contents(path, &data, &size, &cause))
        return g_bytes_new_take(data, size);
    g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, cause->message);
    return NULL;
}

static gboolean begins_with(GBytes *bytes, const char *magic)
{
    return g_bytes_get_size(bytes) >= strlen(magic) &&
           memcmp(g_bytes_get_data(bytes, NULL), magic, strlen(magic)) == 0;
}

/* Of either form. */
static LLVMModuleRef parse(GBytes *bytes, const char *name, GError **error)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(g_bytes_get_data(bytes, NULL),
                                                                           g_bytes_get_size(bytes), name);
    LLVMModuleRef module = NULL;
    char *fault = NULL;
    if (LLVMParseIRInContext(LLVMGetGlobalContext(), buffer, &module, &fault))
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s is damaged, or another version of LLVM wrote it; compile it again (%s)", name,
                    g_strchomp(fault));
    LLVMDisposeMessage(fault);
    return module;
}

GString *ts_object_contents(LLVMModuleRef module, gboolean as_text)
{
    GString *contents = g_string_new(NULL);
    if (as_text) {
        char *text = LLVMPrintModuleToString(module);
        g_string_append(g_string_append(contents, TEXT_MARK), text);
        LLVMDisposeMessage(text);
    } else {
        LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
        g_string_append_len(contents, LLVMGetBufferStart(buffer), (gssize)LLVMGetBufferSize(buffer));
        LLVMDisposeMemoryBuffer(buffer);
    }
    return contents;
}

LLVMModuleRef ts_object_read(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = read_file(path, error);
    return bytes != NULL ? parse(bytes, path, error) : NULL;
}

gboolean ts_object_is_text(const char *path)
{
    g_autoptr(GBytes) bytes = read_file(path, NULL);
    return bytes != NULL && begins_with(bytes, TEXT_MARK);
}

gboolean ts_object_is_bitcode(const char *path)
{
    g_autoptr(GBytes) bytes = read_file(path, NULL);
    return bytes != NULL && begins_with(bytes, BITCODE_MAGIC);
}

gboolean ts_archive_has_bitcode(const char *path)
{
    g_autoptr(GBytes) bytes = read_file(path, NULL);
    const char member_start[] = "`\n" BITCODE_MAGIC; /* ar ends each header so */
    return bytes != NULL && g_bytes_get_size(bytes) > 0 &&
           memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), member_start,
                  strlen(member_start)) != NULL;
}

/* ---- Merging ---- */

static gboolean is_strong(LLVMValueRef symbol)
{
    return symbol != NULL && !LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) == LLVMExternalLinkage;
}

static LLVMValueRef find_symbol(LLVMModuleRef module, const char *name)
{
    LLVMValueRef symbol = LLVMGetNamedFunction(module, name);
    if (symbol == NULL)
        symbol = LLVMGetNamedGlobal(module, name);
    return symbol != NULL ? symbol : LLVMGetNamedGlobalAlias(module, name, strlen(name));
}

static GPtrArray *symbols_of(LLVMModuleRef module)
{
    GPtrArray *symbols = g_ptr_array_new();
    TS_FOR_FUNCTIONS (function, module)
        g_ptr_array_add(symbols, function);
    TS_FOR_GLOBALS (global, module)
        g_ptr_array_add(symbols, global);
    TS_FOR_ALIASES(alias, module)
    g_ptr_array_add(symbols, alias);
    return symbols;
}

static gboolean check_duplicates(const TsObjects *objects, LLVMModuleRef module, GError **error)
{
    g_autoptr(GPtrArray) symbols = symbols_of(module);
    for (guint i = 0; i < symbols->len; i++) {
        LLVMValueRef symbol = symbols->pdata[i];
        if (!is_strong(symbol) || !is_strong(find_symbol(objects->merged, ts_ir_name(symbol))))
            continue;
        if (objects->allows_duplicates) {
            LLVMSetLinkage(symbol, LLVMWeakAnyLinkage);
            continue;
        }
        size_t length;
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s defines %s, and so does an earlier file; make one of them static or extern",
                    LLVMGetSourceFileName(module, &length), ts_cxx_demangle(ts_ir_name(symbol)));
        return FALSE;
    }
    return TRUE;
}

gboolean ts_objects_add_module(TsObjects *objects, LLVMModuleRef module, GError **error)
{
    if (objects->merged == NULL) {
        objects->merged = module;
        return TRUE;
    }
    if (!check_duplicates(objects, module, error)) {
        LLVMDisposeModule(module);
        return FALSE;
    }
    if (!LLVMLinkModules2(objects->merged, module))
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "the object files do not fit together; compile them all again");
    return FALSE;
}

/* Code of the host itself can be linked, though it takes no simulated time. */
static gboolean check_native(GBytes *bytes, const char *name, GError **error)
{
    extern const Elf64_Ehdr
        __ehdr_start; /* NOLINT(bugprone-reserved-identifier): the linker's name for our own header */
    const Elf64_Ehdr *header = g_bytes_get_data(bytes, NULL);
    if (!begins_with(bytes, ELFMAG) || g_bytes_get_size(bytes) < sizeof *header) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is not C, C++, an object file or an archive", name);
        return FALSE;
    }
    if (header->e_machine == __ehdr_start.e_machine)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "%s holds machine code for another processor, which cannot be simulated; "
                "remove it, and compile it from its source with this compiler",
                name);
    return FALSE;
}

static gboolean add_archive(TsObjects *objects, GBytes *bytes, const char *path, GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_format_ar(archive);
    int status = archive_read_open_memory(archive, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    gboolean has_native = FALSE;
    struct archive_entry *entry;
    while (status == ARCHIVE_OK && (status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK) {
        if (*archive_entry_pathname(entry) == '/')
            continue; /* the index, or the table of long names */
        gsize size = MIN((gsize)archive_entry_size(entry), g_bytes_get_size(bytes));
        char *data = g_malloc(size);
        la_ssize_t read = archive_read_data(archive, data, size);
        g_autoptr(GBytes) member = g_bytes_new_take(data, MAX(read, 0));
        g_autofree char *name = g_strdup_printf("%s(%s)", path, archive_entry_pathname(entry));
        if (begins_with(member, BITCODE_MAGIC)) {
            LLVMModuleRef module = parse(member, name, error);
            if (module == NULL)
                return FALSE;
            g_ptr_array_add(objects->members, module);
        } else if (begins_with(member, ELFMAG)) {
            has_native = TRUE;
            if (!check_native(member, name, error))
                return FALSE;
        }
    }
    if (status != ARCHIVE_EOF) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is damaged; make it again (%s)", path,
                    archive_error_string(archive));
        return FALSE;
    }
    if (has_native)
        g_ptr_array_add(objects->native, g_strdup(path));
    return TRUE;
}

gboolean ts_objects_add_file(TsObjects *objects, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = read_file(path, error);
    if (bytes == NULL)
        return FALSE;
    if (begins_with(bytes, "!<arch>\n"))
        return add_archive(objects, bytes, path, error);
    if (begins_with(bytes, BITCODE_MAGIC)) {
        LLVMModuleRef module = parse(bytes, path, error);
        if (module == NULL || !g_regex_match_simple("\\.so(\\.\\d+)*$", path, G_REGEX_RAW, 0))
            return module != NULL && ts_objects_add_module(objects, module, error);
        g_ptr_array_add(objects->members, module); /* of -shared, which a link may name twice, or in vain */
        return TRUE;
    }
    g_ptr_array_add(objects->native, g_strdup(path));
    return check_native(bytes, path, error);
}

static gboolean is_needed(const TsObjects *objects, LLVMModuleRef member)
{
    g_autoptr(GPtrArray) symbols = symbols_of(member);
    for (guint i = 0; i < symbols->len; i++) {
        LLVMValueRef symbol = symbols->pdata[i];
        if (LLVMIsDeclaration(symbol) || LLVMGetLinkage(symbol) == LLVMInternalLinkage ||
            LLVMGetLinkage(symbol) == LLVMPrivateLinkage)
            continue;
        LLVMValueRef wanted =
            objects->merged != NULL ? find_symbol(objects->merged, ts_ir_name(symbol)) : NULL;
        if (wanted != NULL ? LLVMIsDeclaration(wanted) : g_str_equal(ts_ir_name(symbol), "main"))
            return TRUE;
    }
    return FALSE;
}

gboolean ts_objects_finish(TsObjects *objects, GError **error)
{
    for (guint i = 0; i < objects->members->len;) {
        if (!is_needed(objects, objects->members->pdata[i])) {
            i++;
            continue;
        }
        if (!ts_objects_add_module(objects, g_ptr_array_steal_index(objects->members, i), error))
            return FALSE;
        i = 0;
    }
    if (objects->merged == NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "none of the files was compiled by this compiler; give it their sources");
    return objects->merged != NULL;
}

TsObjects *ts_objects_new(gboolean allows_duplicates)
{
    TsObjects *objects = g_new(TsObjects, 1);
    *objects = (TsObjects){.members = g_ptr_array_new_with_free_func((GDestroyNotify)LLVMDisposeModule),
                           .native = g_ptr_array_new_with_free_func(g_free),
                           .allows_duplicates = allows_duplicates};
    return objects;
}

void ts_objects_free(TsObjects *objects)
{
    g_clear_pointer(&objects->merged, LLVMDisposeModule);
    g_ptr_array_unref(objects->members);
    g_ptr_array_unref(objects->native);
    g_free(objects);
}
