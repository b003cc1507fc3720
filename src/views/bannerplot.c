/* A bannerplot (Rousseeuw, 1986) of the prototypes. They stand one below the other in the order of the
 * dendrogram, and the bar between two starts at the distance at which they merge. So a long blank stretch
 * parts two clusters. Of a large tree, only the last merges are drawn. */
#include "views/bannerplot.h"

#include "base/text.h"
#include "views/plot.h"

#define MOST_LEAVES 40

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
    gint64 first_drawn; /* of the nodes that are merges */
    int leaves;         /* so far */
    GString *bars, *tics;
} Banner;

static double merge_value(const Banner *banner, gint64 node, int column)
{
    return ts_array_get(banner->merges, node - banner->points, column);
}

static void add_leaf(Banner *banner, gint64 node)
{
    if (banner->leaves > 0)
        g_string_append(banner->tics, ", ");
    if (node < banner->points)
        g_string_append_printf(banner->tics, "'%s'", ts_text_count(node).text);
    else
        g_string_append_printf(banner->tics, "'(%s)'",
                               ts_text_count((gint64)merge_value(banner, node, SIZE)).text);
    g_string_append_printf(banner->tics, " %d", banner->leaves++);
}

static void add_node(Banner *banner, gint64 node)
{
    if (node < banner->first_drawn) {
        add_leaf(banner, node);
        return;
    }
    add_node(banner, (gint64)merge_value(banner, node, LEFT));
    g_string_append_printf(banner->bars, "%s %d\n",
                           ts_text_number(merge_value(banner, node, DISTANCE), 9).text, banner->leaves);
    add_node(banner, (gint64)merge_value(banner, node, RIGHT));
}

static void mark_cut(GString *script, const Banner *banner, gint64 k)
{
    gint64 first_uncut = 2 * banner->points - k;
    double between =
        (merge_value(banner, first_uncut - 1, DISTANCE) + merge_value(banner, first_uncut, DISTANCE)) / 2;
    TsText distance = ts_text_number(between, 9);
    g_string_append_printf(script,
                           "set arrow from first %s, graph 0 to first %s, graph 1 nohead front dashtype 2\n"
                           "set label 'k = %s' at first %s, graph 1 center front offset 0, 0.7\n",
                           distance.text, distance.text, ts_text_count(k).text, distance.text);
}

gboolean ts_bannerplot_write(const char *path, const TsArray *merges, gint64 k, GError **error)
{
    gint64 points = merges->rows + 1, root = 2 * points - 2;
    g_autoptr(GString) bars = g_string_new(NULL), tics = g_string_new(NULL), script = g_string_new(NULL);
    Banner banner = {.merges = merges,
                     .points = points,
                     .first_drawn = 2 * points - MIN(points, MOST_LEAVES),
                     .bars = bars,
                     .tics = tics};
    add_node(&banner, root);

    double longest = points > 1 ? merge_value(&banner, root, DISTANCE) : 0;
    TsText end = ts_text_number(longest > 0 ? 1.05 * longest : 1, 9);
    g_string_printf(script,
                    "set title 'Single linkage of %s prototype%s: a bar starts where its two neighbours "
                    "merge' offset 0, 0.5\n"
                    "set xlabel 'distance'\nset ylabel 'prototype%s'\nset xrange [0:%s]\nset yrange [%d:-1]\n"
                    "set ytics (%s)\nset grid noytics\nunset key\n$bars << END\n%sEND\n",
                    ts_text_count(points).text, points == 1 ? "" : "s",
                    points > MOST_LEAVES ? ", or (prototypes in a branch)" : "", end.text, banner.leaves,
                    tics->str, bars->str);
    if (k > 1 && k < points)
        mark_cut(script, &banner, k);
    if (points > 1)
        g_string_append_printf(script,
                               "plot $bars using 1:2:1:(%s):($2 - 1):2 with boxxyerror fillstyle solid "
                               "border rgb 'white' linetype 1",
                               end.text);
    else
        g_string_append(script, "plot -2");
    return ts_plot_write(path, script->str, 7, MAX(3.5, 1.2 + 0.17 * banner.leaves), error);
}
