/* A dendrogram and a bannerplot (Rousseeuw, 1986) of the prototypes. Of a large tree, only the last merges
 * are drawn. In the banner the leaves stand one below the other, and the bar between two starts at the
 * distance at which they merge. So a long blank stretch parts two clusters. */
#include "base/text.h"
#include "views/cluster-plots.h"
#include "views/plot.h"

#define MOST_LEAVES 40
#define UNCUT 0x777777 /* the colour of what joins two groups */

/* The columns of a linkage matrix. */
enum {
    LEFT,
    RIGHT,
    DISTANCE,
    SIZE
};

typedef struct {
    const TsArray *merges;
    gint64 points;
    gint64 first_drawn, first_uncut; /* of the nodes that are merges */
    gint64 *groups;                  /* of the nodes below the cut */
    int leaves;
    GString *tics, *lines, *dots, *bars; /* the last are the banner's */
} Tree;

static double merge_value(const Tree *tree, gint64 node, int column)
{
    return ts_array_get(tree->merges, node - tree->points, column);
}

static double height_of(const Tree *tree, gint64 node)
{
    return node < tree->first_drawn ? 0 : merge_value(tree, node, DISTANCE);
}

/* Groups are numbered by their first points, as the clusters are. */
static gint64 *find_groups(const Tree *tree)
{
    gint64 *tops = g_malloc0_n(tree->first_uncut, sizeof *tops), found = 0;
    g_autofree gint64 *numbers = g_malloc0_n(tree->first_uncut, sizeof *numbers); /* from 1 */
    for (gint64 node = 0; node < tree->first_uncut; node++)
        tops[node] = node;
    for (gint64 node = tree->first_uncut - 1; node >= tree->points; node--)
        tops[(gint64)merge_value(tree, node, LEFT)] = tops[(gint64)merge_value(tree, node, RIGHT)] =
            tops[node];
    for (gint64 node = 0; node < tree->first_uncut; node++) {
        gint64 *number = &numbers[tops[node]];
        *number = *number ? *number : ++found;
        tops[node] = *number - 1;
    }
    return tops;
}

static guint colour_of(const Tree *tree, gint64 node)
{
    return node < tree->first_uncut ? g_ascii_strtoull(ts_plot_colour(tree->groups[node]) + 1, NULL, 16)
                                    : UNCUT;
}

/* Returns where the node stands among the leaves. */
static double draw(Tree *tree, gint64 node)
{
    guint colour = colour_of(tree, node);
    if (node < tree->first_drawn) {
        g_autofree char *name =
            node < tree->points
                ? g_strdup(ts_text_count(node).text)
                : g_strdup_printf("(%s)", ts_text_count((gint64)merge_value(tree, node, SIZE)).text);
        ts_plot_add_tic(tree->tics, name, tree->leaves);
        TS_PLOT_ROW(tree->dots, tree->leaves, 0, colour);
        return tree->leaves++;
    }
    gint64 left = (gint64)merge_value(tree, node, LEFT), right = (gint64)merge_value(tree, node, RIGHT);
    double left_x = draw(tree, left);
    TS_PLOT_ROW(tree->bars, height_of(tree, node), tree->leaves);
    double right_x = draw(tree, right);
    TS_PLOT_ROW(tree->lines, left_x, height_of(tree, left), colour);
    TS_PLOT_ROW(tree->lines, left_x, height_of(tree, node), colour);
    TS_PLOT_ROW(tree->lines, right_x, height_of(tree, node), colour);
    TS_PLOT_ROW(tree->lines, right_x, height_of(tree, right), colour);
    g_string_append_c(tree->lines, '\n');
    return (left_x + right_x) / 2;
}

/* The script's data and axes: the leaves on one, and the distance on the other. Its variables are the
 * `heading`, the `last` distance, and `cut` and `k` if a cut is to be marked. */
static GString *begin_script(const TsArray *merges, gint64 k, char leaf_axis, int *leaves)
{
    gint64 points = merges->rows + 1, root = 2 * points - 2;
    k = k > 0 ? MIN(k, points) : points;
    g_autoptr(GString) tics = g_string_new(NULL), lines = g_string_new(NULL), dots = g_string_new(NULL),
                       bars = g_string_new(NULL);
    Tree tree = {.merges = merges,
                 .points = points,
                 .first_drawn = 2 * points - MIN(points, MOST_LEAVES),
                 .first_uncut = 2 * points - k,
                 .tics = tics,
                 .lines = lines,
                 .dots = dots,
                 .bars = bars};
    g_autofree gint64 *groups = tree.groups = find_groups(&tree);
    draw(&tree, root);
    *leaves = tree.leaves;

    GString *script = g_string_new(NULL);
    g_string_printf(script, "$lines << END\n%sEND\n$dots << END\n%sEND\n$bars << END\n%sEND\n", lines->str,
                    dots->str, bars->str);
    g_string_append_printf(
        script, "set %clabel 'prototype%s'\nset %ctics (%s)\nset grid no%ctics\nunset key\n", leaf_axis,
        points > MOST_LEAVES ? ", or (prototypes in a branch)" : "", leaf_axis, tics->str, leaf_axis);
    double longest = height_of(&tree, root);
    g_string_append_printf(script, "heading = 'Single linkage of %s prototype%s'\nlast = %s\n",
                           ts_text_count(points).text, points == 1 ? "" : "s",
                           ts_text_number(longest > 0 ? 1.05 * longest : 1, 9).text);
    if (k > 1 && k < points) {
        double below = merge_value(&tree, tree.first_uncut - 1, DISTANCE),
               above = merge_value(&tree, tree.first_uncut, DISTANCE);
        g_string_append_printf(script, "cut = %s\nk = 'k = %s'\n",
                               ts_text_number((below + above) / 2, 9).text, ts_text_count(k).text);
    }
    return script;
}

gboolean ts_dendrogram_write(const char *path, const TsArray *merges, gint64 k, GError **error)
{
    int leaves = 0;
    g_autoptr(GString) script = begin_script(merges, k, 'x', &leaves);
    g_string_append_printf(
        script,
        "set title heading\nset ylabel 'distance'\nset xrange [-1:%d]\nset yrange [0:last]\n%s"
        "if (exists('cut')) {\n"
        "  set arrow from graph 0, first cut to graph 1, first cut nohead dashtype 2\n"
        "  set label k at graph 1, first cut right offset 0, 0.7\n}\n"
        "plot %s$dots with points pointtype 7 linecolor rgb variable",
        leaves, leaves > 20 ? "set xtics rotate by 90 right\n" : "",
        leaves > 1 ? "$lines with lines linecolor rgb variable, " : "");
    return ts_plot_write(path, script->str, 7, 4.5, error);
}

gboolean ts_bannerplot_write(const char *path, const TsArray *merges, gint64 k, GError **error)
{
    static const char bars[] =
        "$bars using 1:2:1:(last):($2 - 1):2 with boxxyerror fillstyle solid border rgb 'white' linetype 1";
    int leaves = 0;
    g_autoptr(GString) script = begin_script(merges, k, 'y', &leaves);
    g_string_append_printf(
        script,
        "set title heading . ': a bar starts where its two neighbours merge' offset 0, 0.5\n"
        "set xlabel 'distance'\nset xrange [0:last]\nset yrange [%d:-1]\n"
        "if (exists('cut')) {\n"
        "  set arrow from first cut, graph 0 to first cut, graph 1 nohead front dashtype 2\n"
        "  set label k at first cut, graph 1 center front offset 0, 0.7\n}\nplot %s",
        leaves, leaves > 1 ? bars : "-2");
    return ts_plot_write(path, script->str, 7, MAX(3.5, 1.2 + 0.17 * leaves), error);
}
