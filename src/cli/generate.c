/* taihusim generate: synthetic data with its true labels. */
#include "base/text.h"
#include "cli/cli.h"
#include "io/output.h"
#include "io/synthetic.h"

static const char summary[] =
    "Writes synthetic samples, one a row, and their true labels.\n\n"
    "Pattern       Samples                                     Defaults\n"
    "  blobs       round Gaussians, centres uniform in +-10    --shape 1000x2  -k 3 --noise 1\n"
    "  ellipsoids  the same, stretched along the axes          --shape 5000x80 -k 5 --noise 1\n"
    "  moons       two half circles, of sizes 2:1              --shape 900x2   -k 2 --noise 0.05\n"
    "  circles     rings of radii 1, 2, ... k                  --shape 900x2   -k 3 --noise 0.05";

static const char examples[] =
    "Examples:\n"
    "  taihusim generate blobs --shape 100000x16 -k 8 --out blobs.npy --labels truth.txt\n"
    "  taihusim run kmeans blobs.npy -k 8 --truth truth.txt\n"
    "  taihusim generate blobs --shape 262144x3 -k 16 --uneven --seed 7 --out uneven.csv\n"
    "  taihusim generate circles | taihusim run kmeans - -k 3\n";

/* As typed; NULL where the pattern's default holds. */
typedef struct {
    char *shape, *n, *d, *k, *seed, *noise, *out, *labels;
    gboolean uneven;
} Arguments;

static void arguments_clear(Arguments *arguments)
{
    char *strings[] = {arguments->shape, arguments->n,     arguments->d,   arguments->k,
                       arguments->seed,  arguments->noise, arguments->out, arguments->labels};
    for (gsize i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static gboolean parse_options(Arguments *arguments, int *argc, char ***argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"shape", 0, 0, G_OPTION_ARG_STRING, &arguments->shape, "N samples of D dimensions", "NxD"},
        {"samples", 'n', 0, G_OPTION_ARG_STRING, &arguments->n, "N alone", "N"},
        {"dimensions", 'd', 0, G_OPTION_ARG_STRING, &arguments->d, "D alone", "D"},
        {"clusters", 'k', 0, G_OPTION_ARG_STRING, &arguments->k, "Number of clusters", "K"},
        {"uneven", 0, 0, G_OPTION_ARG_NONE, &arguments->uneven, "Put half the samples in cluster 0", NULL},
        {"noise", 0, 0, G_OPTION_ARG_STRING, &arguments->noise, "Standard deviation of the noise", "SIGMA"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &arguments->seed, "Seed of the random numbers (0)", "S"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &arguments->out,
         "Write the samples here, as CSV or .npy (standard output)", "FILE"},
        {"labels", 0, 0, G_OPTION_ARG_FILENAME, &arguments->labels,
         "Write the true labels here, one a line or as .npy", "FILE"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(TS_PATTERN_NAMES);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, entries, NULL);
    return ts_cli_parse(context, argc, argv, error);
}

static gboolean parse_count(const char *option, const char *text, gint64 most, gint64 *count, GError **error)
{
    return text == NULL || ts_parse_integer(option, text, 1, most, count, error);
}

static gboolean parse_size(const Arguments *arguments, TsRecipe *recipe, GError **error)
{
    if (arguments->shape == NULL)
        return parse_count("-n", arguments->n, TS_MAX_SAMPLES, &recipe->n, error) &&
               parse_count("-d", arguments->d, TS_MAX_COLUMNS, &recipe->d, error);
    if (arguments->n != NULL || arguments->d != NULL)
        return ts_job_refuse(error, "--shape already gives n and d; leave out -n and -d");
    return ts_parse_shape(arguments->shape, TS_MAX_SAMPLES, &recipe->n, &recipe->d, error);
}

static gboolean parse_recipe(const char *name, const Arguments *arguments, TsRecipe *recipe, GError **error)
{
    int pattern = 0;
    gint64 seed = 0;
    if (!ts_parse_choice("generate", name, TS_PATTERN_NAMES, &pattern, error) ||
        (arguments->seed && !ts_parse_integer("--seed", arguments->seed, 0, G_MAXINT64, &seed, error)))
        return FALSE;
    *recipe = ts_recipe_default(pattern);
    recipe->seed = seed;
    recipe->uneven = arguments->uneven;
    return parse_size(arguments, recipe, error) &&
           parse_count("-k", arguments->k, TS_MAX_SAMPLES, &recipe->k, error) &&
           (!arguments->noise || ts_parse_number("--noise", arguments->noise, 0, 1e6, &recipe->noise, error));
}

static gboolean check_outputs(const char *out, const char *labels, GError **error)
{
    const TsFileUse uses[] = {
        {.what = "--out", .path = out, .written = TRUE},
        {.what = "--labels", .path = labels, .written = TRUE},
    };
    return ts_outputs_check_distinct(uses, G_N_ELEMENTS(uses), error) && ts_output_check(out, error) &&
           (labels == NULL || ts_output_check(labels, error));
}

gboolean ts_command_generate(int argc, char **argv, GError **error)
{
    g_auto(Arguments) arguments = {0};
    TsRecipe recipe;
    if (!parse_options(&arguments, &argc, &argv, error))
        return FALSE;
    if (argc != 2)
        return ts_job_refuse(error,
                             "generate takes one of " TS_PATTERN_NAMES "; see 'taihusim generate --help'");
    const char *out = arguments.out ? arguments.out : "-";
    if (!parse_recipe(argv[1], &arguments, &recipe, error) || !check_outputs(out, arguments.labels, error))
        return FALSE;
    /* The labels go first, for the next program in a pipe may want them once the samples arrive. */
    g_autoptr(TsDataset) dataset = ts_dataset_generate(&recipe, error);
    return dataset != NULL &&
           (arguments.labels == NULL || ts_matrix_write(arguments.labels, dataset->truth, error)) &&
           ts_matrix_write(out, dataset->samples, error);
}
