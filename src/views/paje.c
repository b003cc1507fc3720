/* The Paje format, which pj_dump and ViTE read. A CG is a container of tracks, a category is a type of state,
 * and an event is a state whose value is its name. */
#include "views/formats.h"
#include "views/timeline.h"

#define FORMAT "1"

static const char definitions[] =
    "%EventDef PajeDefineContainerType 0\n"
    "% Name string\n% Type string\n%EndEventDef\n"
    "%EventDef PajeDefineStateType 1\n"
    "% Name string\n% Type string\n%EndEventDef\n"
    "%EventDef PajeDefineEntityValue 2\n"
    "% Alias string\n% Type string\n% Name string\n% Color color\n%EndEventDef\n"
    "%EventDef PajeCreateContainer 3\n"
    "% Time date\n% Alias string\n% Type string\n% Container string\n"
    "% Name string\n%EndEventDef\n"
    "%EventDef PajePushState 4\n"
    "% Time date\n% Type string\n% Container string\n% Value string\n"
    "%EndEventDef\n"
    "%EventDef PajePopState 5\n"
    "% Time date\n% Type string\n% Container string\n%EndEventDef\n"
    "0 CG 0\n"
    "0 track CG\n";

/* The report's colours. */
static const struct {
    const char *name, *colour;
} categories[] = {
    {"compute", "0 0.35 0.61"},   {"dma", "0.95 0.66 0.13"}, {"register", "0 0.62 0.45"},
    {"network", "0.8 0.47 0.65"}, {"other", "0.3 0.3 0.3"},  {"wait", "0.87 0.87 0.87"},
    {"folded", "0.78 0.84 0.9"},  {"left-out", "1 1 1"},     {"kernel", "0.6 0.8 0.95"},
    {"phase", "0.9 0.9 0.8"},
};

/* Paje has no escapes: a line ends a comment, and a double quote ends a string. */
static char *on_one_line(const char *text, gboolean quoted)
{
    char *plain = g_strdelimit(g_strdup(text), "\r\n", ' ');
    return quoted ? g_strdelimit(plain, "\"", '\'') : plain;
}

static void append_header(GString *text, const TsTimeline *timeline, const TsFinishedRun *run)
{
    g_autofree char *name = on_one_line(run->source ? run->source : "none", FALSE);
    g_string_append_printf(text, "# taihusim trace, format " FORMAT "\n# data: %s\n# breakdown_rank: %d\n",
                           name, (int)run->busiest_rank);
    for (guint i = 0; i < timeline->notes->len; i++)
        g_string_append_printf(text, "# left_out: %s\n", (const char *)timeline->notes->pdata[i]);
    g_string_append(text, definitions);
}

/* Labels that differ only in their bytes are one value. Returns the number of each label's value. */
static guint *append_values(GString *text, const GArray *labels)
{
    guint *values = g_new0(guint, labels->len);
    for (gsize c = 0; c < G_N_ELEMENTS(categories); c++) {
        g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_string_append_printf(text, "1 %s track\n", categories[c].name);
        for (guint i = 0; i < labels->len; i++) {
            const TsLabel *label = &g_array_index(labels, TsLabel, i);
            if (!g_str_equal(label->category, categories[c].name))
                continue;
            g_autofree char *name = on_one_line(label->name, TRUE);
            values[i] = GPOINTER_TO_UINT(g_hash_table_lookup(named, name));
            if (values[i] != 0)
                continue;
            values[i] = i + 1;
            g_string_append_printf(text, "2 v%u %s \"%s\" \"%s\"\n", values[i], label->category, name,
                                   categories[c].colour);
            g_hash_table_insert(named, g_steal_pointer(&name), GUINT_TO_POINTER(values[i]));
        }
    }
    return values;
}

/* pj_dump prints a state without its container's parent, so a track's name has to tell its CG. */
static void append_containers(GString *text, const GArray *tracks)
{
    const TsTrack *all = (gconstpointer)tracks->data;
    for (guint i = 0; i < tracks->len; i++)
        if (all[i].part == TS_TRACK_RANK)
            g_string_append_printf(text, "3 0 cg%d CG 0 \"CG %d\"\n", (int)all[i].rank, (int)all[i].rank);
    for (guint i = 0; i < tracks->len; i++) {
        g_string_append_printf(text, "3 0 t%u track cg%d \"", i, (int)all[i].rank);
        if (all[i].part != TS_TRACK_RANK)
            g_string_append_printf(text, "CG %d ", (int)all[i].rank);
        g_string_append_printf(text, "%s\"\n", all[i].name);
    }
}

/* Edge 2i is the start of event i, and edge 2i + 1 is its end. */
static double edge_s(const GArray *events, guint edge)
{
    const TsEvent *event = &g_array_index(events, TsEvent, edge / 2);
    return edge % 2 ? event->end_s : event->start_s;
}

static int by_time(gconstpointer a, gconstpointer b, gpointer events)
{
    double first_s = edge_s(events, *(const guint *)a), second_s = edge_s(events, *(const guint *)b);
    return (first_s > second_s) - (first_s < second_s);
}

GString *ts_draw_paje(const TsFinishedRun *run)
{
    g_autoptr(TsTimeline) timeline = ts_timeline_for_trace(run);
    GString *text = g_string_new(NULL);
    append_header(text, timeline, run);
    g_autofree guint *values = append_values(text, timeline->labels);
    append_containers(text, timeline->tracks);

    /* The sort is stable, so a track's state ends before its next one begins. */
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint edge = 0; edge < 2 * timeline->events->len; edge++)
        g_array_append_val(edges, edge);
    g_array_sort_with_data(edges, by_time, timeline->events);
    for (guint i = 0; i < edges->len; i++) {
        guint edge = g_array_index(edges, guint, i);
        const TsEvent *event = &g_array_index(timeline->events, TsEvent, edge / 2);
        const char *category = g_array_index(timeline->labels, TsLabel, event->label).category;
        TsText time;
        g_ascii_formatd(time.text, sizeof time.text, "%.9f", edge_s(timeline->events, edge));
        if (edge % 2)
            g_string_append_printf(text, "5 %s %s t%d\n", time.text, category, event->track);
        else
            g_string_append_printf(text, "4 %s %s t%d v%u\n", time.text, category, event->track,
                                   values[event->label]);
    }
    return text;
}
