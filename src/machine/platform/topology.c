/* The parameters of SimGrid's fat trees, tori and dragonflies. */
#include "machine/platform/topology.h"

#define NUMBER "[1-9][0-9]{0,4}"
#define LIST NUMBER "(," NUMBER "){0,7}"
#define PAIR NUMBER "," NUMBER
#define MOST_NUMBERS 25
#define MOST_LINKS 4e6 /* SimGrid takes some 500 B for each */

typedef struct {
    int count;
    double at[MOST_NUMBERS];
} Numbers;

/* What the numbers of a kind come to. */
typedef struct {
    double nodes, supernode_nodes, uplinks, links;
    gboolean is_two_level_tree;
    const char *fault; /* or NULL */
} Shape;

static double product(const double *factors, int count)
{
    double result = 1;
    for (int i = 0; i < count; i++)
        result *= factors[i];
    return result;
}

static Shape measure_tree(const Numbers *numbers)
{
    int levels = (int)numbers->at[0];
    if (numbers->count != 1 + 3 * levels)
        return (Shape){.fault = "each of the three lists needs a number for each level"};
    const double *down = numbers->at + 1, *up = down + levels, *cables = up + levels;
    Shape shape = {.nodes = product(down, levels),
                   .supernode_nodes = down[0],
                   .uplinks = levels > 1 ? up[0] * up[1] * cables[1] : 1,
                   .is_two_level_tree = levels == 2 && up[0] * cables[0] * cables[1] == 1};
    for (int level = 0; level < levels; level++)
        shape.links += product(down + level, levels - level) * product(up, level + 1) * cables[level];
    return shape;
}

static Shape measure_torus(const Numbers *numbers)
{
    double nodes = product(numbers->at, numbers->count);
    return (Shape){.nodes = nodes, .supernode_nodes = nodes, .uplinks = 1, .links = nodes * numbers->count};
}

/* SimGrid joins a group to group g at the router numbered g of its first chassis. */
static Shape measure_dragonfly(const Numbers *numbers)
{
    double groups = numbers->at[0], cables = numbers->at[1], chassis = numbers->at[2],
           routers = numbers->at[4], nodes = numbers->at[6];
    if (groups > routers)
        return (Shape){.fault = "SimGrid needs as many routers in a chassis as there are groups"};
    return (Shape){.nodes = groups * chassis * routers * nodes,
                   .supernode_nodes = chassis * routers * nodes,
                   .uplinks = MAX(groups - 1, 1) * cables,
                   .links = groups * chassis * routers * (nodes + (routers + chassis) / 2)};
}

static const struct {
    const char *kind, *name, *pattern, *form;
    Shape (*measure)(const Numbers *numbers);
} kinds[] = {
    {.kind = "FAT_TREE",
     .name = "fat tree",
     .pattern = "^[1-8];" LIST ";" LIST ";" LIST "$",
     .form = "LEVELS;DOWN,...;UP,...;CABLES,..., such as 2;256,160;1,64;1,1",
     .measure = measure_tree},
    {.kind = "TORUS",
     .name = "torus",
     .pattern = "^" LIST "$",
     .form = "its sides, such as 16,8,8",
     .measure = measure_torus},
    {.kind = "DRAGONFLY",
     .name = "dragonfly",
     .pattern = "^" PAIR ";" PAIR ";" PAIR ";" NUMBER "$",
     .form = "GROUPS,CABLES;CHASSIS,CABLES;ROUTERS,CABLES;NODES, such as 4,8;4,3;16,1;4",
     .measure = measure_dragonfly},
};

static Numbers numbers_in(const char *parameters)
{
    g_auto(GStrv) words = g_strsplit_set(parameters, ",;", MOST_NUMBERS);
    Numbers numbers = {0};
    for (; words[numbers.count] != NULL; numbers.count++)
        numbers.at[numbers.count] = g_ascii_strtod(words[numbers.count], NULL);
    return numbers;
}

gboolean ts_topology_parse(const char *place, const char *kind, const char *parameters, TsTopology *topology,
                           GError **error)
{
    gsize row = 0;
    while (row < G_N_ELEMENTS(kinds) && !g_str_equal(kinds[row].kind, kind))
        row++;
    if (row == G_N_ELEMENTS(kinds)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s: the nodes need a cluster whose topology is FAT_TREE, TORUS or DRAGONFLY, not \"%s\"",
                    place, kind);
        return FALSE;
    }
    if (!g_regex_match_simple(kinds[row].pattern, parameters, G_REGEX_DOLLAR_ENDONLY, 0)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: the topo_parameters of a %s are %s; not \"%s\"",
                    place, kind, kinds[row].form, parameters);
        return FALSE;
    }
    Numbers numbers = numbers_in(parameters);
    Shape shape = kinds[row].measure(&numbers);
    if (!shape.is_two_level_tree && shape.links > MOST_LINKS)
        shape.fault = "it has over 4 million links, all of which would be loaded";
    if (shape.fault != NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: the %s \"%s\": %s", place, kinds[row].name,
                    parameters, shape.fault);
        return FALSE;
    }
    *topology = (TsTopology){.name = kinds[row].name,
                             .nodes = (gint64)shape.nodes,
                             .supernode_nodes = (gint64)shape.supernode_nodes,
                             .uplinks = (gint64)shape.uplinks,
                             .is_two_level_tree = shape.is_two_level_tree};
    return TRUE;
}
