/* A dendrogram of the prototypes. Of a large tree, only the last merges are drawn. */
#include "base/text.h"
#include "views/cluster-plots.h"
#include "views/plot.h"

#define MOST_LEAVES 40
#define UNCUT 0x777777 /* the colour of what joins two groups */

typedef struct {
    const TsArray *merges;
    gint64 points;
    gint64 first_drawn, first_uncut; /* of the nodes that are merges */
    gint64 *groups;                  /* of the nodes below the cut */
    int leaves;
    GString *lines, *dots, *tics;
} Tree;

static double merge_value(const Tree *tree, gint64 node, int column)
{
    return ts_array_get(tree->merges, node - tree->points, column);
}

static double height_of(const Tree *tree, gint64 node)
{
    return node < tree->first_drawn ? 0 : merge_value(tree, node, 2);
}

/* Groups are numbered by their first points, as the clusters are. */
static gint64 *find_groups(const Tree *tree)
{
    gint64 *tops = g_malloc0_n(tree->first_uncut, sizeof *tops), found = 0;
    g_autofree gint64 *numbers = g_malloc0_n(tree->first_uncut, sizeof *numbers); /* from 1 */
    for (gint64 node = 0; node < tree->first_uncut; node++)
        tops[node] = node;
    for (gint64 node = tree->first_uncut - 1; node >= tree->points; node--)
        tops[(gint64)merge_value(tree, node, 0)] = tops[(gint64)merge_value(tree, node, 1)] = tops[node];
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

static void add_point(GString *block, double x, double y, guint colour)
{
    g_string_append_printf(block, "%s %s %u\n", ts_text_number(x, 9).text, ts_text_number(y, 9).text, colour);
}

/* Returns where the node stands. */
static double draw(Tree *tree, gint64 node)
{
    if (node < tree->first_drawn) {
        gboolean is_point = node < tree->points;
        g_string_append_printf(
            tree->tics, is_point ? "%s'%s' %d" : "%s'(%s)' %d", tree->leaves > 0 ? ", " : "",
            ts_text_count(is_point ? node : (gint64)merge_value(tree, node, 3)).text, tree->leaves);
        add_point(tree->dots, tree->leaves, 0, colour_of(tree, node));
        return tree->leaves++;
    }
    gint64 left = (gint64)merge_value(tree, node, 0), right = (gint64)merge_value(tree, node, 1);
    double left_x = draw(tree, left), right_x = draw(tree, right);
    guint colour = colour_of(tree, node);
    add_point(tree->lines, left_x, height_of(tree, left), colour);
    add_point(tree->lines, left_x, height_of(tree, node), colour);
    add_point(tree->lines, right_x, height_of(tree, node), colour);
    add_point(tree->lines, right_x, height_of(tree, right), colour);
    g_string_append_c(tree->lines, '\n');
    return (left_x + right_x) / 2;
}

static void mark_cut(GString *script, const Tree *tree, gint64 k)
{
    TsText height = ts_text_number(
        (merge_value(tree, tree->first_uncut - 1, 2) + merge_value(tree, tree->first_uncut, 2)) / 2, 9);
    g_string_append_printf(script,
                           "set arrow from graph 0, first %s to graph 1, first %s nohead dashtype 2\n"
                           "set label 'k = %s' at graph 1, first %s right offset 0, 0.7\n",
                           height.text, height.text, ts_text_count(k).text, height.text);
}

gboolean ts_dendrogram_write(const char *path, const TsArray *merges, gint64 k, GError **error)
{
    gint64 points = merges->rows + 1, root = 2 * points - 2;
    k = k > 0 ? MIN(k, points) : points;
    g_autoptr(GString) lines = g_string_new(NULL), dots = g_string_new(NULL), tics = g_string_new(NULL);
    Tree tree = {merges, points, 2 * points - MIN(points, MOST_LEAVES), 2 * points - k, NULL, 0, lines,
                 dots,   tics};
    g_autofree gint64 *groups = tree.groups = find_groups(&tree);
    draw(&tree, root);

    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(
        script,
        "set title 'Single linkage of %s prototype%s'\nset xlabel 'prototype%s'\nset ylabel 'distance'\n"
        "set xrange [-1:%d]\nset yrange [0:%s]\nset xtics (%s)%s\nset grid noxtics\nunset key\n"
        "$lines << END\n%sEND\n$dots << END\n%sEND\n",
        ts_text_count(points).text, points == 1 ? "" : "s",
        points > MOST_LEAVES ? ", or (prototypes in a branch)" : "", tree.leaves,
        ts_text_number(points > 1 ? 1.05 * height_of(&tree, root) : 1, 9).text, tics->str,
        tree.leaves > 20 ? " rotate by 90 right" : "", lines->str, dots->str);
    if (k > 1 && k < points)
        mark_cut(script, &tree, k);
    g_string_append_printf(script, "plot %s$dots with points pointtype 7 linecolor rgb variable",
                           points > 1 ? "$lines with lines linecolor rgb variable, " : "");
    return ts_plot_write(path, script->str, 7, 4.5, error);
}
