/* sw5cc's command line. Its flags are gcc's and Open64's, so GOption cannot read them. */
#include "compiler/options.h"

#include <string.h>

#include "taihusim.h"

#define NO_OPENACC "OpenACC is not supported; write the loops as a kernel, and start it with athread_spawn"

static const char *const with_value[] = {"-o",         "-I",       "-D",      "-U",         "-L",    "-l",
                                         "-include",   "-isystem", "-iquote", "-MF",        "-MT",   "-MQ",
                                         "-idirafter", "-imacros", "-x",      "--platform", "--set", NULL};
static const char *const ignored_with_value[] = {"-Xlinker", "-Xassembler", "--param", "-z", NULL};
static const char *const for_preprocessor[] = {"-I*", "-D*", "-U*", "-include", "-isystem*", "-iquote*",
                                               "-M*", "-P",  "-C",  "-dM",      NULL};
static const char *const for_compiler[] = {
    "-funsigned-char", "-fsigned-char",   "-fwrapv",      "-fno-inline",
    "-fno-builtin*",   "-fms-extensions", "-fpermissive", NULL};
/* These tune the vendor's code generator or name its tools, and change no result. */
static const char *const ignored[] = {
    "-hybrid", "-OPT:*",       "-LNO:*",    "-CG:*",      "-WOPT:*",  "-IPA*",    "-ipa",      "-INLINE*",
    "-TENV:*", "-GRA:*",       "-LANG:*",   "-LIST:*",    "-TARG:*",  "-PHASE:*", "-inline",   "-noinline",
    "-ansi",   "-woff*",       "-show",     "-pedantic*", "--static", "-p",       "-cpp",      "-m*",
    "-f*",     "-g*",          "-pg",       "-pipe",      "-pthread", "-static",  "-allshare", "-w",
    "-s",      "-v",           "-rdynamic", "-keep",      "-Wl,*",    "-Wa,*",    "-static-*", "-pie",
    "-no-pie", "-save-temps*", "--param=*", NULL};
static const struct {
    const char *flag, *reason;
} refused[] = {
    {"-mhybrid-coding", "single-source C++ is not supported; put the CPEs' functions in files of their own, "
                        "compiled with -mslave, and start them with athread_spawn"},
    {"-fopenacc", NO_OPENACC},
};

static gboolean matches(const char *flag, const char *const *patterns)
{
    while (*patterns != NULL && !g_pattern_match_simple(*patterns, flag))
        patterns++;
    return *patterns != NULL;
}

static void take_with_value(TsCompilerOptions *options, char *flag, char *value)
{
    if (g_str_equal(flag, "-o")) {
        options->output = value;
    } else if (g_str_equal(flag, "-x")) {
        options->cxx = g_str_equal(value, "c++");
    } else if (g_str_equal(flag, "-MF")) {
        options->dependence_file = value;
    } else if (g_str_equal(flag, "--platform")) {
        options->platform = value;
    } else if (g_str_equal(flag, "--set")) {
        g_ptr_array_add(options->changes, value);
    } else if (g_str_equal(flag, "-L")) {
        g_ptr_array_add(options->library_paths, value);
    } else if (g_str_equal(flag, "-l")) {
        g_autofree char *joined = g_strconcat(flag, value, NULL);
        g_ptr_array_add(options->inputs, (char *)g_intern_string(joined));
    } else if (!g_strv_contains(ignored_with_value, flag)) {
        g_ptr_array_add(options->preprocessor_flags, flag);
        g_ptr_array_add(options->preprocessor_flags, value);
    }
}

/* Whether a flag such as -OPT:a=1:b=2 has a setting. */
static gboolean has_setting(const char *flag, const char *setting)
{
    g_autofree char *pattern = g_strdup_printf("^-OPT:(.*:)?(%s)(:|$)", setting);
    return g_regex_match_simple(pattern, flag, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* What the program lets the optimiser assume. Any start of the name IEEE_arithmetic will do. At its level 2,
 * the k-means paper's timings show sums in one register. */
static void take_assumptions(TsCompilerOptions *options, const char *flag)
{
    options->splits_sums |= has_setting(flag, "IEEE_a\\w*=3|ro(undoff)?=[23]|Ofast") ||
                            g_str_equal(flag, "-ffast-math") || g_str_equal(flag, "-Ofast");
    options->reorders_sums |= options->splits_sums || has_setting(flag, "IEEE_a\\w*=2");
    if (has_setting(flag, "alias=(disjoint|restrict)"))
        options->alias_rule = TS_ALIAS_DISJOINT;
    else if (has_setting(flag, "alias=(any|no_typed)") || g_str_equal(flag, "-fno-strict-aliasing"))
        options->alias_rule = TS_ALIAS_ANY;
    else if (has_setting(flag, "alias=typed") || g_str_equal(flag, "-fstrict-aliasing"))
        options->alias_rule = MAX(options->alias_rule, TS_ALIAS_TYPED);
}

static int optimisation_of(const char *level)
{
    if (g_ascii_isdigit(*level))
        return MIN(*level - '0', 3);
    return g_str_equal(level, "fast") ? 3 : 2;
}

/* -Wp,-MD,FILE is -MD -MF FILE. */
static void take_passed_dependences(TsCompilerOptions *options, char *flag)
{
    options->writes_dependences = TRUE;
    options->dependence_file = strrchr(flag, ',') + 1;
    g_ptr_array_add(options->preprocessor_flags, g_str_has_prefix(flag, "-Wp,-MMD") ? "-MMD" : "-MD");
}

static void take_driver(TsCompilerOptions *options, const char *name)
{
    options->driver_name = name;
    if (g_str_has_prefix(name, "mpi"))
        options->driver = TS_DRIVER_MPI;
    else if (g_regex_match_simple("^sw9?g", name, G_REGEX_RAW, 0))
        options->driver = TS_DRIVER_GCC;
    else if (g_str_has_prefix(name, "swa"))
        options->driver = TS_DRIVER_OPENACC;
    options->cxx = g_regex_match_simple("CC|cxx|\\+\\+", name, G_REGEX_RAW, 0);
}

/* FALSE for a flag that is not known. */
static gboolean take_flag(TsCompilerOptions *options, char *flag)
{
    take_assumptions(options, flag);
    options->allows_duplicates |=
        g_regex_match_simple("^-Wl,.*(muldefs|allow-multiple-definition)", flag, 0, 0);
    options->openmp |= g_str_equal(flag, "-fopenmp");
    options->debugs |= g_regex_match_simple("^-g(gdb)?[23]?$", flag, 0, 0);
    options->writes_dependences |= g_str_equal(flag, "-MD") || g_str_equal(flag, "-MMD");
    if (g_str_equal(flag, "-M") || g_str_equal(flag, "-MM"))
        options->stop = TS_STOP_AFTER_PREPROCESSING;

    if (g_str_equal(flag, "-host") || g_str_equal(flag, "-mhost"))
        options->side = TS_SIDE_MPE;
    else if (g_str_equal(flag, "-slave") || g_str_equal(flag, "-mslave"))
        options->side = TS_SIDE_CPE;
    else if (g_str_equal(flag, "-shared") || g_str_equal(flag, "-r"))
        options->stop = MAX(options->stop, TS_STOP_AFTER_MERGING);
    else if (g_str_equal(flag, "-c"))
        options->stop = MAX(options->stop, TS_STOP_AFTER_COMPILING);
    else if (g_str_equal(flag, "-S"))
        options->stop = MAX(options->stop, TS_STOP_AT_TEXT);
    else if (g_str_equal(flag, "-E"))
        options->stop = TS_STOP_AFTER_PREPROCESSING;
    else if (g_regex_match_simple("^-faddress_align=(32|64|128|256)$", flag, G_REGEX_RAW, 0))
        options->array_alignment = (unsigned)g_ascii_strtoull(strchr(flag, '=') + 1, NULL, 10);
    else if (g_str_equal(flag, "-msimd"))
        options->simd = TRUE;
    else if (g_str_has_prefix(flag, "--platform="))
        options->platform = flag + strlen("--platform=");
    else if (g_str_has_prefix(flag, "--driver="))
        take_driver(options, flag + strlen("--driver="));
    else if (g_str_has_prefix(flag, "--set="))
        g_ptr_array_add(options->changes, flag + strlen("--set="));
    else if (g_str_equal(flag, "-xc++") || g_str_equal(flag, "-xc"))
        options->cxx = g_str_equal(flag, "-xc++");
    else if (g_str_has_prefix(flag, "-std="))
        options->standard = flag + strlen("-std=");
    else if (g_str_has_prefix(flag, "-O") && !g_str_has_prefix(flag, "-OPT:"))
        options->optimisation = optimisation_of(flag + 2);
    else if (g_str_has_prefix(flag, "-o"))
        options->output = flag + 2;
    else if (g_str_has_prefix(flag, "-L"))
        g_ptr_array_add(options->library_paths, flag + 2);
    else if (g_str_has_prefix(flag, "-l"))
        g_ptr_array_add(options->inputs, flag);
    else if (g_str_has_prefix(flag, "-MF"))
        options->dependence_file = flag + strlen("-MF");
    else if (g_regex_match_simple("^-Wp,-MM?D,[^,]+$", flag, G_REGEX_RAW, 0))
        take_passed_dependences(options, flag);
    else if (g_regex_match_simple("^(-MJ|-Wp,(.*,)?-M)", flag, G_REGEX_RAW, 0))
        return FALSE; /* clang would write a file that nothing has checked */
    else if (matches(flag, for_preprocessor))
        g_ptr_array_add(options->preprocessor_flags, flag);
    else if (matches(flag, for_compiler))
        g_ptr_array_add(options->compiler_flags, flag);
    else if (g_str_has_prefix(flag, "-Wl,-rpath"))
        g_ptr_array_add(options->linker_flags, flag);
    else if (g_str_has_prefix(flag, "-W") && !matches(flag, ignored)) {
        options->warns = TRUE;
        g_ptr_array_add(options->compiler_flags, flag);
    } else {
        return matches(flag, ignored);
    }
    return TRUE;
}

static gboolean check_supported(const TsCompilerOptions *options, const char *word, GError **error)
{
    if (options->driver == TS_DRIVER_OPENACC) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: " NO_OPENACC, options->driver_name);
        return FALSE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(refused); i++) {
        if (g_str_equal(word, refused[i].flag)) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: %s", word, refused[i].reason);
            return FALSE;
        }
    }
    return TRUE;
}

TsCompilerOptions *ts_compiler_options_parse(char **arguments, GError **error)
{
    g_autoptr(TsCompilerOptions) options = g_new(TsCompilerOptions, 1);
    *options = (TsCompilerOptions){
        .side = TS_SIDE_BOTH,
        .optimisation = -1,
        .alias_rule = TS_ALIAS_TYPED,
        .changes = g_ptr_array_new(),
        .inputs = g_ptr_array_new(),
        .library_paths = g_ptr_array_new(),
        .preprocessor_flags = g_ptr_array_new(),
        .compiler_flags = g_ptr_array_new(),
        .linker_flags = g_ptr_array_new(),
    };
    for (char **word = arguments; *word != NULL; word++) {
        if (!check_supported(options, *word, error))
            return NULL;
        gboolean names_version = g_str_equal(*word, "-ver"); /* of the vendor's compiler */
        if (**word != '-') {
            g_ptr_array_add(options->inputs, *word);
        } else if (names_version) {
            word += word[1] != NULL && g_regex_match_simple("^\\d[\\d.]*(-[\\w-]+)?$", word[1], 0, 0);
        } else if (g_strv_contains(with_value, *word) || g_strv_contains(ignored_with_value, *word)) {
            if (word[1] == NULL) {
                g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s needs a value after it", *word);
                return NULL;
            }
            take_with_value(options, word[0], word[1]);
            word++;
        } else if (!take_flag(options, *word)) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "the flag %s is not supported; see 'taihusim cc --help'", *word);
            return NULL;
        }
    }
    g_ptr_array_add(options->changes, NULL);
    if (options->driver == TS_DRIVER_GCC && options->platform == NULL)
        options->platform = "sw26010-pro";
    return g_steal_pointer(&options);
}

gboolean ts_compiler_options_settle(TsCompilerOptions *options, const TsMachine *machine, GError **error)
{
    gboolean is_pro = ts_has_pro_interface(machine);
    if (options->driver == TS_DRIVER_GCC && !is_pro) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s compiles for the SW26010-Pro, and the platform has %s; use sw5cc, or a platform "
                    "whose generation is 2, such as sw26010-pro",
                    options->driver_name, ts_chip_text(machine));
        return FALSE;
    }
    gboolean is_gcc = is_pro && options->driver != TS_DRIVER_SW5CC;
    if (options->optimisation < 0)
        options->optimisation = is_gcc ? 0 : 2;
    if (is_gcc) /* clang warns of other things */
        g_ptr_array_add(options->compiler_flags, "-Wno-error");
    if (is_gcc && options->side == TS_SIDE_BOTH)
        options->side = TS_SIDE_MPE;
    return TRUE;
}

void ts_compiler_options_free(TsCompilerOptions *options)
{
    g_ptr_array_unref(options->changes);
    g_ptr_array_unref(options->inputs);
    g_ptr_array_unref(options->library_paths);
    g_ptr_array_unref(options->preprocessor_flags);
    g_ptr_array_unref(options->compiler_flags);
    g_ptr_array_unref(options->linker_flags);
    g_free(options);
}
