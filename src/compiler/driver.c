/* The steps of a build. A source is preprocessed, translated from sw5cc's dialect, made into IR by clang, and
 * optimised. A link merges the IR, lowers it, and has clang link the one object that results. */
#include <config.h>

#include "compiler/driver.h"

#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "compiler/assembly/object.h"
#include "compiler/cxx.h"
#include "compiler/dialect.h"
#include "compiler/files.h"
#include "compiler/link.h"
#include "compiler/listing.h"
#include "compiler/objects.h"
#include "compiler/optimise.h"
#include "compiler/target.h"

#define OPENMP_METADATA "taihusim.openmp"
#define INPUTS_METADATA "taihusim.inputs" /* a row for each file that a source has read */
#define FORTRAN_SUFFIXES "(?i)f(or|77|90|95|03|08)?"

/* The vendor's, whose work the runtime does, and those that are always linked. */
static const char *const provided_libraries[] = {"m",       "c",    "m_slave",  "slave",   "swperf",
                                                 "athread", "mpi",  "mpich",    "pthread", "rt",
                                                 "stdc++",  "swlu", "swlu_mpi", "gptl",    NULL};

/* sw5cc takes the GNU C of about 2006, and programs lean on it. */
static const char *const language_flags[] = {"-fstrict-aliasing", /* for aliases.c alone */
                                             "-fno-math-errno",
                                             "-fsigned-char", /* which it is not on every host */
                                             "-ffp-contract=on",
                                             "-flax-vector-conversions=none",
                                             "-fPIC",
                                             "-fno-semantic-interposition",
                                             "-fno-stack-protector",
                                             "-fno-jump-tables",
                                             "-fheinous-gnu-extensions",
                                             "-fno-finite-loops",
                                             "-ferror-limit=0",
                                             "-Wno-unknown-warning-option",
                                             "-Wno-unused-command-line-argument",
                                             "-Wno-return-type",
                                             "-Wno-error=implicit-int",
                                             "-Wno-error=implicit-function-declaration",
                                             "-Wno-error=int-conversion",
                                             "-Wno-error=incompatible-function-pointer-types",
                                             "-Wno-error=incompatible-pointer-types",
                                             "-Wno-return-mismatch",
                                             "-Wno-psabi",
#ifdef __x86_64__
                                             "-mavx2", /* so that vectors are passed in registers */
#endif
                                             NULL};

typedef struct {
    const TsCompilerOptions *options;
    TsTarget *target;
    TsBuildFiles *files;
    GPtrArray *warnings;
    gboolean includes_more; /* see sw-cxx.h */
} Build;

/* ---- Running clang ---- */

static void add_all(GPtrArray *command, const char *const *words)
{
    for (; *words != NULL; words++)
        g_ptr_array_add(command, g_strdup(*words));
}

#define ADD(command, ...) add_all(command, (const char *const[]){__VA_ARGS__, NULL})

static void add_array(GPtrArray *command, const GPtrArray *words)
{
    for (guint i = 0; i < words->len; i++)
        g_ptr_array_add(command, g_strdup(words->pdata[i]));
}

static gboolean run_clang(const GPtrArray *arguments, const char *failure, const char *subject,
                          GError **error)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    ADD(command, TS_CLANG, isatty(STDERR_FILENO) ? "-fcolor-diagnostics" : "-fno-color-diagnostics");
    add_array(command, arguments);
    g_ptr_array_add(command, NULL);
    int status;
    g_autofree char *messages = NULL;
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL,
                      G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL,
                      &messages, &status, error))
        return FALSE;
    /* After a failure clang tries to remove its output, which is in memory. */
    g_autoptr(GRegex) stray =
        g_regex_new("^.*clang.*: .*unable to remove file.*\n", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *kept = g_regex_replace_literal(stray, messages, -1, 0, "", 0, NULL);
    fputs(kept, stderr);
    if (status != 0)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s %s", failure, subject);
    return status == 0;
}

static GString *read_whole(const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, error) ? g_string_new_len(bytes, (gssize)size) : NULL;
}

/* ---- Compiling ---- */

static gboolean has_suffix(const char *path, const char *suffixes)
{
    g_autofree char *pattern = g_strdup_printf("\\.(%s)$", suffixes);
    return g_regex_match_simple(pattern, path, G_REGEX_RAW, 0);
}

static gboolean is_cxx(const Build *build, const char *path)
{
    return has_suffix(path, "cpp|cc|cxx|C|c\\+\\+") || build->options->cxx;
}

static gboolean is_source(const char *path)
{
    return has_suffix(path, "c|i|cpp|cc|cxx|C|c\\+\\+");
}

static gboolean is_for_pro(const Build *build)
{
    return ts_has_pro_interface(ts_platform_machine(build->target->platform));
}

/* Those that clang's parser needs. Every standard gets its GNU form, as programs write asm whichever they
 * name. */
static GPtrArray *parser_flags(const Build *build, const char *path)
{
    const TsCompilerOptions *options = build->options;
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    gboolean cxx = is_cxx(build, path);
    const char *standard = cxx ? "++11" : "99";
    if (is_for_pro(build))
        standard = cxx ? "++14" : "11"; /* gcc 7's */
    if (options->standard != NULL && (strstr(options->standard, "++") != NULL) == cxx)
        standard = options->standard + strspn(options->standard, "cgnu");
    g_ptr_array_add(flags, g_strconcat("-std=gnu", standard, NULL));
    g_ptr_array_add(flags, g_strdup_printf("-O%d", options->optimisation));
    add_all(flags, language_flags);
#ifdef __x86_64__
    /* So that clang has _Float16, and passes 512 bits in registers. The link chooses the host's own features.
     */
    if (is_for_pro(build))
        ADD(flags, "-mavx512fp16");
#endif
    if (cxx)
        ADD(flags, "-Wno-c++11-narrowing", "-Wno-reserved-user-defined-literal", "-Wno-register",
            "-fno-strict-return");
    else
        ADD(flags, "-fgnu89-inline", "-fcommon");
    add_array(flags, options->compiler_flags);
    /* These would be of the preprocessor's own lines, and of our headers. */
    ADD(flags, "-Wno-gnu-line-marker", "-Wno-gnu-zero-variadic-macro-arguments");
    if (!options->warns)
        ADD(flags, "-w");
    return flags;
}

static char *output_for(const Build *build, const char *input, const char *suffix)
{
    if (build->options->output != NULL)
        return g_strdup(build->options->output);
    g_autofree char *name = g_path_get_basename(input);
    *strrchr(name, '.') = '\0';
    return g_strconcat(name, suffix, NULL);
}

static gboolean is_vendor_header(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "__SW_INTRINSIC") == NULL &&
           g_regex_match_simple("__builtin_sw|__real_athread_spawn|V1OI|define\\s+__thread_local\\b", text,
                                G_REGEX_RAW, 0);
}

/* Has clang read ours in the place of each of the vendor's headers that a project keeps in this folder. */
static void replace_vendor_headers(const Build *build, GPtrArray *command, const char *folder)
{
    static const char *const names[] = {"athread.h", "slave.h", "simd.h", "dma.h", "crts.h"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *theirs = g_build_filename(folder, names[i], NULL);
        if (!is_vendor_header(theirs))
            continue;
        g_autofree char *text = g_strdup_printf("#include <%s>\n", names[i]);
        g_autofree char *pair =
            g_strconcat(theirs, ";", ts_build_scratch(build->files, names[i], text), NULL);
        ADD(command, "-Xclang", "-remap-file", "-Xclang", pair);
    }
}

/* They are looked for near the source, and in the folders of -I. */
static void replace_all_vendor_headers(const Build *build, GPtrArray *command, const char *source)
{
    static const char *const nearby[] = {".", "include", "..", "../include"};
    g_autofree char *home = g_path_get_dirname(source);
    for (gsize i = 0; i < G_N_ELEMENTS(nearby); i++) {
        g_autofree char *folder = g_build_filename(home, nearby[i], NULL);
        replace_vendor_headers(build, command, folder);
    }
    const GPtrArray *flags = build->options->preprocessor_flags;
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        if (g_str_has_prefix(flag, "-I"))
            replace_vendor_headers(build, command, flag[2] != '\0' ? flag + 2 : flags->pdata[i + 1]);
    }
}

/* That of -MF, or of -MD beside the object; or NULL. */
static char *dependence_file_for(const Build *build, const char *path)
{
    if (build->options->dependence_file != NULL || !build->options->writes_dependences)
        return g_strdup(build->options->dependence_file);
    g_autofree char *object = output_for(build, path, ".o");
    if (strrchr(object, '.') != NULL)
        *strrchr(object, '.') = '\0';
    return g_strconcat(object, ".d", NULL);
}

/* clang lists the headers one a line, with C's escapes. */
static void note_headers(const Build *build, const char *list, GPtrArray *inputs)
{
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    for (char **line = lines; *line != NULL && **line != '\0'; line++) {
        g_autofree char *header = g_strcompress(*line);
        ts_build_note_input(build->files, header);
        if (inputs != NULL && strstr(header, TS_HEADER_FOLDER) == NULL)
            g_ptr_array_add(inputs, g_steal_pointer(&header));
    }
}

/* Adds the project's own headers to `inputs`, unless that is NULL. Our headers come first, since some
 * projects carry the vendor's. */
static GString *preprocess(const Build *build, const char *path, gboolean slave, GPtrArray *inputs,
                           GError **error)
{
    g_autofree char *headers = ts_data_path(TS_HEADER_FOLDER),
                    *pro_headers = g_build_filename(headers, "pro", NULL),
                    *prelude = g_build_filename(headers, "sunway.h", NULL);
    g_autoptr(GPtrArray) command = parser_flags(build, path);
    if (has_suffix(path, "[sS]"))
        ADD(command, "-x", "assembler-with-cpp", "-undef");
    else
        ADD(command, "-x", is_cxx(build, path) ? "c++" : "c", "-include", prelude);
    ADD(command, "-E", "-D__sw_64__", "-D__taihusim__", slave ? "-D__sw_slave__" : "-D__sw_host__",
        "-D__NO_INLINE__", "-U_FORTIFY_SOURCE");
    if (build->includes_more)
        ADD(command, "-D__SW_MORE_HEADERS");
    if (is_for_pro(build))
        ADD(command, "-I", pro_headers);
    ADD(command, "-I", headers);
    const TsMachine *machine = ts_platform_machine(build->target->platform);
    g_ptr_array_add(command, g_strdup_printf("-D__taihusim_generation__=%d", (int)machine->generation));
    g_ptr_array_add(command, g_strdup_printf("-D__taihusim_lanes_f32__=%d", (int)machine->lanes_f32));
    g_ptr_array_add(command, g_strdup_printf("-D__taihusim_lanes_f64__=%d", (int)machine->lanes_f64));
    g_ptr_array_add(command, g_strdup_printf("-D__taihusim_ldm_bytes__=%d", (int)machine->ldm_bytes));
    const char *output = ts_build_scratch(build->files, "preprocessed", ""),
               *included = ts_build_scratch(build->files, "included", ""),
               *dependences = ts_build_scratch(build->files, "dependences", "");
    g_autofree char *dependence_file = dependence_file_for(build, path),
                    *object = output_for(build, path, ".o");
    if (dependence_file != NULL)
        ADD(command, "-MF", dependences);
    /* Left to itself, clang would name the scratch file as the target. */
    if (build->options->writes_dependences)
        ADD(command, "-MQ", object);
    add_array(command, build->options->preprocessor_flags);
    replace_all_vendor_headers(build, command, path);
    ADD(command, "-Xclang", "-header-include-file", "-Xclang", included, path, "-o", output);
    g_autofree char *list = NULL, *rules = NULL;
    if (!run_clang(command, "cannot compile", path, error) ||
        !g_file_get_contents(included, &list, NULL, error) ||
        !g_file_get_contents(dependences, &rules, NULL, error))
        return NULL;
    note_headers(build, list, inputs);
    if (*rules != '\0')
        ts_build_add_output(build->files, TS_BUILD_TEXT, dependence_file, g_string_new(rules));
    return read_whole(output, error);
}

static void note_origin(const Build *build, LLVMModuleRef module, const GPtrArray *inputs)
{
    for (guint i = 0; i < inputs->len; i++) {
        g_autofree char *absolute = g_canonicalize_filename(inputs->pdata[i], NULL);
        ts_ir_add_row(module, INPUTS_METADATA, (const char *const[]){absolute, NULL});
    }
    ts_target_mark(build->target, module);
}

/* With neither -host nor -slave, it is the CPEs'. */
static LLVMModuleRef assemble(const Build *build, const char *path, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(inputs, g_strdup(path));
    gboolean slave = (build->options->side & TS_SIDE_CPE) != 0;
    g_autoptr(GString) text =
        has_suffix(path, "S") ? preprocess(build, path, slave, inputs, error) : read_whole(path, error);
    const TsMachine *machine = ts_platform_machine(build->target->platform);
    LLVMModuleRef module = text != NULL ? ts_asm_assemble(path, text, machine, slave, error) : NULL;
    if (module != NULL)
        note_origin(build, module, inputs);
    return module;
}

static gboolean optimise(const Build *build, LLVMModuleRef module, gboolean slave,
                         TsConstructors *constructors, GError **error)
{
    const TsMachine *machine = ts_platform_machine(build->target->platform);
    if (!ts_optimise(module, build->options, machine, slave, error))
        return FALSE;
    if (slave)
        ts_cxx_separate_from_host(module);
    if (constructors->module == NULL)
        return TRUE;
    if (!ts_optimise(constructors->module, build->options, machine, FALSE, error))
        return FALSE;
    ts_cxx_return_constructors(module, constructors);
    return TRUE;
}

/* Replaces the text, if that mends all its errors. */
static void try_more_headers(const Build *build, const char *path, gboolean slave, const GPtrArray *flags,
                             GString *text)
{
    g_autoptr(TsBuildFiles) unwritten = ts_build_files_new();
    const Build trial = {
        .options = build->options, .target = build->target, .files = unwritten, .includes_more = TRUE};
    g_autoptr(GString) longer = preprocess(&trial, path, slave, NULL, NULL);
    gboolean has_errors = TRUE;
    if (longer != NULL && ts_dialect_translate(longer, "source.ii", flags, &has_errors, NULL) && !has_errors)
        g_string_assign(text, longer->str);
}

static LLVMModuleRef compile_source(const Build *build, const char *path, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(inputs, g_strdup(path));
    gboolean slave = build->options->side == TS_SIDE_CPE;
    g_autoptr(GString) text = preprocess(build, path, slave, inputs, error);
    if (text != NULL && build->options->side == TS_SIDE_BOTH &&
        strstr(text->str, "__sw_slave_header") != NULL && strstr(text->str, "__real_athread_spawn") == NULL) {
        slave = TRUE;
        g_string_free(text, TRUE);
        text = preprocess(build, path, slave, inputs, error);
    }
    if (text == NULL)
        return NULL;

    g_autoptr(GPtrArray) command = parser_flags(build, path);
    gboolean has_errors = FALSE;
    if (!ts_dialect_translate(text, is_cxx(build, path) ? "source.ii" : "source.i", command, &has_errors,
                              error))
        return NULL;
    if (has_errors && is_cxx(build, path))
        try_more_headers(build, path, slave, command, text);
    /* With optimisation, the calls that describe variables would count as work, and change what is unrolled.
     */
    gboolean debugs = build->options->debugs && build->options->optimisation == 0;
    const char *translated = ts_build_scratch(build->files, "translated", text->str),
               *bitcode = ts_build_scratch(build->files, "bitcode", "");
    ADD(command, "-x", is_cxx(build, path) ? "c++-cpp-output" : "cpp-output");
    ADD(command, "-ferror-limit=20", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
        debugs ? "-g" : "-gline-tables-only", "-gdwarf-4", "-fdebug-compilation-dir=.",
        "-fno-discard-value-names", "-Xclang",
        LLVM_VERSION_MAJOR < 15 ? "-disable-noundef-analysis" : "-no-enable-noundef-analysis", translated,
        "-o", bitcode);
    /* Code that clang makes up, such as the list of a file's constructors, belongs to the file that it reads.
     */
    g_ptr_array_add(command, g_strdup_printf("-fdebug-prefix-map=%s=%s", translated, path));
    /* A CPE has no exceptions and no threads, and never calls exit(). */
    if (slave && is_cxx(build, path))
        ADD(command, "-fignore-exceptions", "-fno-threadsafe-statics", "-fno-c++-static-destructors");
    /* At -O0 too, this marks where each local variable is declared. It brings no sanitizer. */
    ADD(command, "-Xclang", "-fsanitize-address-use-after-scope");
    if (!run_clang(command, "cannot compile", path, error))
        return NULL;
    g_auto(LLVMModuleRef) module = ts_object_read(bitcode, error);
    if (module == NULL)
        return NULL;
    LLVMSetSourceFileName(module, path, strlen(path));
    LLVMSetModuleIdentifier(module, path, strlen(path));
    g_auto(TsConstructors) constructors = {NULL};
    if (slave && !ts_cxx_take_constructors(module, &constructors, error))
        return NULL;
    if (debugs)
        LLVMAddNamedMetadataOperand(module, TS_DEBUG_MARK, LLVMMDNode(NULL, 0));
    if (build->options->openmp && strstr(text->str, "\n#pragma omp parallel") != NULL)
        ts_ir_add_row(module, OPENMP_METADATA, (const char *const[]){path, NULL});
    ts_listing_keep_sources(module);
    note_origin(build, module, inputs);
    return optimise(build, module, slave, &constructors, error) ? g_steal_pointer(&module) : NULL;
}

static LLVMModuleRef compile_file(const Build *build, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "there is no file %s", path);
        return NULL;
    }
    if (has_suffix(path, FORTRAN_SUFFIXES)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s:1: Fortran is not supported; write this file in C",
                    path);
        return NULL;
    }
    if (is_source(path))
        return compile_source(build, path, error);
    return ts_object_is_text(path) ? ts_object_read(path, error) : assemble(build, path, error);
}

static gboolean needs_compiling(const char *input)
{
    return *input != '-' && (is_source(input) || has_suffix(input, "[sS]|" FORTRAN_SUFFIXES));
}

static gboolean compile_each(const Build *build, GError **error)
{
    const TsCompilerOptions *options = build->options;
    guint compiled = 0;
    for (guint i = 0; i < options->inputs->len; i++)
        compiled += needs_compiling(options->inputs->pdata[i]);
    if (compiled == 0 || (compiled > 1 && options->output != NULL)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    compiled == 0 ? "none of the files is a source; name one that ends in .c"
                                  : "-o names one file, so with -c, -S or -E give one source");
        return FALSE;
    }
    for (guint i = 0; i < options->inputs->len; i++) {
        const char *path = options->inputs->pdata[i];
        if (!needs_compiling(path))
            continue;
        if (options->stop == TS_STOP_AFTER_PREPROCESSING) {
            GString *text = preprocess(build, path, options->side == TS_SIDE_CPE, NULL, error);
            if (text == NULL)
                return FALSE;
            ts_build_add_output(build->files, TS_BUILD_TEXT, options->output != NULL ? options->output : "-",
                                text);
            continue;
        }
        gboolean as_text = options->stop == TS_STOP_AT_TEXT;
        g_autofree char *output = output_for(build, path, as_text ? ".s" : ".o");
        g_auto(LLVMModuleRef) module = compile_file(build, path, error);
        if (module == NULL)
            return FALSE;
        ts_build_add_output(build->files, TS_BUILD_OBJECT, output, ts_object_contents(module, as_text));
    }
    return TRUE;
}

/* ---- Linking ---- */

static gboolean host_has_file(const Build *build, const char *name)
{
    for (guint i = 0; i < build->options->library_paths->len; i++) {
        g_autofree char *path = g_build_filename(build->options->library_paths->pdata[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            ts_build_note_input(build->files, path);
            return TRUE;
        }
    }
    g_autofree char *question = g_strconcat("-print-file-name=", name, NULL), *answer = NULL;
    const char *command[] = {TS_CLANG, question, NULL};
    return g_spawn_sync(NULL, (char **)command, NULL, 0, NULL, NULL, &answer, NULL, NULL, NULL) &&
           g_path_is_absolute(answer);
}

/* A project may carry the machine's own copy, or name the place where its site keeps one. */
static gboolean is_provided_archive(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (!g_pattern_match_simple("lib*.a", name))
        return FALSE;
    *strrchr(name, '.') = '\0';
    return g_strv_contains(provided_libraries, name + strlen("lib")) && !ts_archive_has_bitcode(path);
}

static gboolean add_library(const Build *build, TsObjects *objects, const char *name, GError **error)
{
    for (guint i = 0; i < build->options->library_paths->len; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/lib%s.a", (char *)build->options->library_paths->pdata[i], name);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            ts_build_note_input(build->files, path);
            return is_provided_archive(path) || ts_objects_add_file(objects, path, error);
        }
        g_autofree char *merged =
            g_strdup_printf("%s/lib%s.so", (char *)build->options->library_paths->pdata[i], name);
        if (ts_object_is_bitcode(merged)) {
            ts_build_note_input(build->files, merged);
            return ts_objects_add_file(objects, merged, error);
        }
    }
    if (g_strv_contains(provided_libraries, name))
        return TRUE;
    /* Makefiles name the machine's profilers whether or not they call them. */
    g_autofree char *shared = g_strdup_printf("lib%s.so", name), *archive = g_strdup_printf("lib%s.a", name);
    if (host_has_file(build, shared) || host_has_file(build, archive))
        g_ptr_array_add(objects->native, g_strconcat("-l", name, NULL));
    else
        g_ptr_array_add(build->warnings,
                        g_strdup_printf("there is no library for -l%s; linking without it", name));
    return TRUE;
}

static gboolean add_input(const Build *build, TsObjects *objects, const char *input, GError **error)
{
    if (*input == '-')
        return add_library(build, objects, input + strlen("-l"), error);
    if (is_provided_archive(input))
        return TRUE;
    if (g_path_is_absolute(input) && has_suffix(input, "a") && !g_file_test(input, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(build->warnings,
                        g_strdup_printf("there is no archive %s; linking without it", input));
        return TRUE;
    }
    if (!needs_compiling(input))
        return ts_objects_add_file(objects, input, error);
    LLVMModuleRef module = compile_file(build, input, error);
    return module != NULL && ts_objects_add_module(objects, module, error);
}

/* A link that asks for no platform takes that of its objects, and compiles its sources for that too. */
static gboolean inherit_target(const Build *build, GError **error)
{
    g_autoptr(GPtrArray) unheard = g_ptr_array_new_with_free_func(g_free);
    const Build trial = {
        .options = build->options, .target = build->target, .files = build->files, .warnings = unheard};
    g_autoptr(TsObjects) objects = ts_objects_new(TRUE);
    for (guint i = 0; i < build->options->inputs->len; i++) {
        const char *input = build->options->inputs->pdata[i];
        gboolean has_target = !needs_compiling(input) || ts_object_is_text(input);
        if (has_target && !add_input(&trial, objects, input, error))
            return FALSE;
    }
    for (guint i = 0; i < objects->members->len; i++)
        if (!ts_target_inherit(build->target, objects->members->pdata[i], error))
            return FALSE;
    return objects->merged == NULL || ts_target_inherit(build->target, objects->merged, error);
}

/* So that neither this link nor a run of the program overwrites them. */
static void list_inputs(const Build *build, LLVMModuleRef module, TsImage *image)
{
    g_autoptr(GPtrArray) rows = ts_ir_rows(module, INPUTS_METADATA);
    for (guint i = 0; i < rows->len; i++) {
        const char *path = *(char **)rows->pdata[i];
        guint32 name = ts_image_add_string(image, path);
        ts_image_add(image, TS_TABLE_INPUTS, &name);
        ts_build_note_input(build->files, path);
    }
}

static gboolean link_program(const Build *build, const char *simulator, GError **error)
{
    const TsCompilerOptions *options = build->options;
    const char *output = options->output != NULL ? options->output : "a.out";
    g_autoptr(TsObjects) objects = ts_objects_new(options->allows_duplicates);
    for (guint i = 0; i < options->inputs->len; i++)
        if (!add_input(build, objects, options->inputs->pdata[i], error))
            return FALSE;
    if (!ts_objects_finish(objects, error) || !ts_target_check(build->target, objects->merged, error))
        return FALSE;
    if (options->stop == TS_STOP_AFTER_MERGING) {
        ts_build_add_output(build->files, TS_BUILD_OBJECT, output,
                            ts_object_contents(objects->merged, FALSE));
        return TRUE;
    }
    const char *object = ts_build_scratch(build->files, "program.o", ""),
               *library = ts_build_scratch(build->files, "program.so", "");
    g_autoptr(TsImage) image = ts_image_new();
    if (!ts_link(objects->merged, ts_platform_machine(build->target->platform), objects->native->len > 0,
                 object, image, build->warnings, error))
        return FALSE;

    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    ADD(command, "-shared", "-Wl,-z,defs,-Bsymbolic", object, "-o", library);
    for (guint i = 0; i < options->library_paths->len; i++)
        ADD(command, "-L", options->library_paths->pdata[i]);
    add_array(command, options->linker_flags);
    add_array(command, objects->native);
    ADD(command, "-lstdc++", "-lm");
    g_autofree char *code = NULL;
    gsize size;
    if (!run_clang(command, "cannot link", output, error) ||
        !g_file_get_contents(library, &code, &size, error))
        return FALSE;
    ts_target_list(build->target, image);
    g_autoptr(GPtrArray) openmp = ts_ir_rows(objects->merged, OPENMP_METADATA);
    TS_IMAGE_ROW(image, TS_TABLE_TARGET, TsImageTarget, 0)->openmp_source =
        ts_image_add_string(image, openmp->len > 0 ? *(char **)openmp->pdata[0] : "");
    g_array_append_vals(image->tables[TS_TABLE_CODE], code, size);
    list_inputs(build, objects->merged, image);
    ts_build_add_output(build->files, TS_BUILD_PROGRAM, output, ts_image_contents(image, simulator));
    return TRUE;
}

/* ---- The whole ---- */

/* Left to itself, LLVM prints remarks on the loops that it could not vectorise. */
static void note_diagnostic(LLVMDiagnosticInfoRef diagnostic, gpointer warnings)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    g_ptr_array_add(warnings, g_strdup(text));
    LLVMDisposeMessage(text);
}

static gboolean check_output(const TsCompilerOptions *options, GError **error)
{
    if (options->inputs->len == 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "name a file to compile; see 'taihusim cc --help'");
        return FALSE;
    }
    if (options->output != NULL && is_source(options->output) && !has_suffix(options->output, "i") &&
        options->stop != TS_STOP_AFTER_PREPROCESSING) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "-o %s would overwrite a source file; name the output after -o", options->output);
        return FALSE;
    }
    return TRUE;
}

gboolean ts_compile(char **arguments, const char *simulator, GPtrArray *warnings, GError **error)
{
    g_autoptr(TsCompilerOptions) options = ts_compiler_options_parse(arguments, error);
    if (options == NULL || !check_output(options, error))
        return FALSE;
    g_autoptr(TsTarget) target = ts_target_new(options->platform, (char **)options->changes->pdata, error);
    if (target == NULL)
        return FALSE;
    /* A loop stays a loop, as with sw5cc, and is vectorised only when asked: LLVM 14's own pipeline would do
     * that to loops of short integers. On the host, a loop is worth a copy without the runtime's calls. */
    static const char *const llvm_flags[] = {"taihusim", "-disable-loop-idiom-all", "-vectorize-loops=false",
                                             "-unswitch-threshold=2000"};
    LLVMParseCommandLineOptions(G_N_ELEMENTS(llvm_flags), llvm_flags, NULL);
    LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), note_diagnostic, warnings);

    g_autoptr(TsBuildFiles) files = ts_build_files_new();
    ts_build_note_input(files, ts_platform_path(target->platform));
    for (guint i = 0; i < options->inputs->len; i++)
        ts_build_note_input(files, options->inputs->pdata[i]);
    Build build = {.options = options, .target = target, .files = files, .warnings = warnings};
    gboolean links = options->stop <= TS_STOP_AFTER_MERGING;
    if ((links && *target->xml == '\0' && !inherit_target(&build, error)) ||
        !ts_compiler_options_settle(options, ts_platform_machine(target->platform), error))
        return FALSE;
    gboolean done = links ? link_program(&build, simulator, error) : compile_each(&build, error);
    return done && ts_build_commit(files, error);
}
