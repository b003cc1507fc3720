/* The graph has values, and no memory. The runtime supplies that: it knows which bytes a load has met, and
 * marks those of a flagged store. */
#include "athread/timing-only/steering.h"

#include "athread/operations.h"

struct TsSteering {
    const TsImageFlow *flows; /* in the order of their starts */
    guint *firsts;            /* for each node, and one more: where its flows begin */
    guint32 *calls;           /* for each site */
    guint nodes;
};

TsSteering *ts_steering_new(const TsImage *image)
{
    const GArray *table = image->tables[TS_TABLE_FLOWS];
    TsSteering *steering = g_new(TsSteering, 1);
    steering->flows = (const TsImageFlow *)table->data;
    steering->nodes = steering->flows[table->len - 1].from + 1;
    steering->firsts = g_new0(guint, steering->nodes + 1);
    for (guint i = 0; i < table->len; i++)
        steering->firsts[steering->flows[i].from + 1]++;
    for (guint node = 0; node < steering->nodes; node++)
        steering->firsts[node + 1] += steering->firsts[node];
    steering->calls = g_new0(guint32, image->tables[TS_TABLE_SITES]->len);
    for (guint node = 0; node < steering->nodes; node++) {
        const TsImageOperation *operation = TS_IMAGE_ROW(image, TS_TABLE_OPERATIONS, TsImageOperation, node);
        if (operation->kind == TS_OPERATION_CALLS)
            steering->calls[operation->site] = node;
    }
    return steering;
}

guint ts_steering_nodes(const TsSteering *steering)
{
    return steering->nodes;
}

void ts_steering_spread(const TsSteering *steering, guint8 *flags, guint32 node, GArray *steered)
{
    if (flags[node])
        return;
    flags[node] = TRUE;
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_array_append_val(queue, node);
    for (guint next = 0; next < queue->len; next++) {
        guint32 from = g_array_index(queue, guint32, next);
        for (guint i = steering->firsts[from]; i < steering->firsts[from + 1]; i++) {
            const TsImageFlow *flow = &steering->flows[i];
            if (flow->kind != TS_FLOW_FEEDS) {
                g_array_append_vals(steered, flow, 1);
            } else if (!flags[flow->to]) {
                flags[flow->to] = TRUE;
                g_array_append_val(queue, flow->to);
            }
        }
    }
}

guint32 ts_steering_site(const TsSteering *steering, guint32 node, TsFlowKind kind)
{
    for (guint i = steering->firsts[node]; i < steering->firsts[node + 1]; i++)
        if (steering->flows[i].kind == kind)
            return steering->flows[i].to;
    return 0;
}

guint32 ts_steering_calls_at(const TsSteering *steering, guint32 site)
{
    return steering->calls[site];
}

void ts_doubt(TsTimingOnly *timing, const TsProgramSite *site, const char *kind, const char *format, ...)
{
    for (guint i = 0; i < timing->doubts->len; i++) {
        const TsDoubt *doubt = timing->doubts->pdata[i];
        if (doubt->site->site.name == site->site.name && g_str_equal(doubt->kind, kind))
            return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    TsDoubt doubt = {.site = site, .kind = kind, .message = g_strdup_printf("%s: %s", site->site.name, text)};
    g_ptr_array_add(timing->doubts, g_memdup2(&doubt, sizeof doubt));
}

void ts_doubt_flow(TsTimingOnly *timing, const TsProgramSite *site, TsFlowKind kind,
                   const TsProgramSite *source)
{
    static const char *const subjects[] = {[TS_FLOW_BRANCH] = "this branch follows",
                                           [TS_FLOW_CHOICE] = "this branch follows",
                                           [TS_FLOW_ARGUMENT] = "this call is given",
                                           [TS_FLOW_ADDRESS] = "this address follows"};
    if (site->site.name == source->site.name)
        ts_doubt(timing, site, "uncomputed", "%s a value that was not computed, so the time is a sample's",
                 subjects[kind]);
    else
        ts_doubt(timing, site, "uncomputed",
                 "%s a value that was not computed (see %s), so the time is a sample's", subjects[kind],
                 source->site.name);
}

void ts_meet_uncomputed(TsTimingOnly *timing, const TsProcessor *self, guint32 node)
{
    if (timing->uncomputed_nodes[node])
        return;
    g_autoptr(GArray) steered = g_array_new(FALSE, FALSE, sizeof(TsImageFlow));
    ts_steering_spread(timing->steering, timing->uncomputed_nodes, node, steered);
    for (guint i = 0; i < steered->len; i++) {
        const TsImageFlow *flow = &g_array_index(steered, TsImageFlow, i);
        if (flow->kind == TS_FLOW_ENDS_LOOP)
            timing->blind_sites[node] = flow->to;
        else if (flow->kind == TS_FLOW_STATUS)
            timing->status_is_uncomputed = TRUE;
        else if (flow->kind != TS_FLOW_POINTER)
            ts_doubt_flow(timing, &self->rank->execution->sites[flow->to], flow->kind, ts_site_of(self));
    }
}
