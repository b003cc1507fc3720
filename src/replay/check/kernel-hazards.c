/* Sentences for what the machine and the fences find in a kernel. */
#include "replay/check/kernel-hazards.h"

#include "replay/check/findings.h"

static const char *buffer_of(const TsPlay *play, int cpe, const TsStep *step, int index)
{
    return play->recording->buffers[cpe][ts_step_block(play->recording, step, index)->number].name;
}

static const char *buffer_at(const TsPlay *play, int cpe, gconstpointer address)
{
    int number = 0;
    while (!ts_regions_overlap(ts_region(address, 1), ts_array_region(&play->ldm->buffers[cpe][number])))
        number++;
    return play->recording->buffers[cpe][number].name;
}

/* Such as "a DMA get". */
static char *doer_of(const TsStep *step)
{
    gboolean put = (step->flags & TS_STEP_PUT) != 0;
    switch (step->kind) {
    case TS_STEP_COMPUTE:
        return g_strdup_printf("'%s'", step->site.name);
    case TS_STEP_DMA:
        return g_strdup(put ? "a DMA put" : "a DMA get");
    case TS_STEP_ACCESS:
        return g_strdup(put ? "a store" : "a load");
    case TS_STEP_LOOP:
        return g_strdup("a loop that follows the data");
    default:
        return g_strdup(step->flags & TS_STEP_REDUCE ? "a register reduction" : "a register transfer");
    }
}

G_GNUC_PRINTF(5, 6)
static void report(const TsPlay *play, int cpe, const char *buffer, const char *kind, const char *format, ...)
{
    const char *kernel = play->recording->kernel->name;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments),
                    *subject = g_strconcat(kernel, "\n", buffer, NULL);
    va_end(arguments);
    ts_finding(play->rank->session, subject, kind, "kernel '%s', CPE %d of rank %s: %s", kernel, cpe,
               ts_text_count(play->rank->mpe->id).text, text);
}

static const char *verb_of(TsAccess access)
{
    return access.writes ? "writes" : "reads";
}

static void report_in_ldm(const TsPlay *play, const TsHazard *hazard)
{
    TsAccess access = hazard->access;
    const char *buffer = buffer_at(play, access.cpe, hazard->address);
    g_autofree char *doer = doer_of((const TsStep *)access.site);
    if (hazard->kind == TS_HAZARD_UNWRITTEN)
        report(play, access.cpe, buffer, "unwritten",
               "%s reads unwritten LDM in buffer '%s'; clear it, or fill it by DMA, first", doer, buffer);
    else
        report(play, access.cpe, buffer, hazard->other.writes ? "incoming" : "outgoing",
               "%s %s buffer '%s' while a DMA %s it is in flight; call ts_dma_wait() first", doer,
               verb_of(access), buffer, hazard->other.writes ? "get into" : "put from");
}

static void report_in_memory(const TsPlay *play, const TsHazard *hazard)
{
    TsAccess access = hazard->access, other = hazard->other;
    const TsStep *step = (const TsStep *)access.site, *other_step = (const TsStep *)other.site;
    const char *buffer = step->site.name;
    int array = ts_step_block(play->recording, step, TS_BLOCK_MEMORY)->number;
    g_autofree char *doer = doer_of(step), *other_doer = doer_of(other_step);
    if (hazard->kind == TS_HAZARD_RACE)
        report(play, access.cpe, buffer, "race",
               "%s of buffer '%s' %s part of the launch's array %d that CPE %d %s, and nothing orders the "
               "two: a race; give "
               "each CPE a part of its own, or put ts_mesh_barrier() between them",
               doer, buffer, verb_of(access), array, other.cpe, verb_of(other));
    else
        report(play, access.cpe, buffer, "memory in flight",
               "%s of buffer '%s' %s part of the launch's array %d while %s of buffer '%s' is in flight on "
               "it; %s",
               doer, buffer, verb_of(access), array, other_doer, other_step->site.name,
               other_step->flags & TS_STEP_AHEAD ? "a double buffer is read a round ahead, so make it single"
                                                 : "call ts_dma_wait() first");
}

static void on_hazard(const TsHazard *hazard, gpointer ldm)
{
    const TsPlay *play = ((const TsLdm *)ldm)->play;
    if (hazard->kind == TS_HAZARD_LEFT_IN_QUEUE) {
        const char *buffer =
            buffer_of(play, hazard->access.cpe, (const TsStep *)hazard->access.site, TS_BLOCK_LDM);
        report(play, hazard->access.cpe, buffer, "left",
               "a message from buffer '%s' is left in a queue; have CPE %d take it with ts_mesh_get()",
               buffer, hazard->other.cpe);
    } else if (hazard->in_ldm) {
        report_in_ldm(play, hazard);
    } else {
        report_in_memory(play, hazard);
    }
}

TsHazards *ts_hazards_of_play(const TsPlay *play)
{
    TsLdm *ldm = play->ldm;
    ldm->play = play;
    if (ldm->hazards == NULL)
        ldm->hazards =
            ts_hazards_new(&(TsHazardSettings){.ldms = ldm->whole, .report = on_hazard, .data = ldm});
    return ldm->hazards;
}

void ts_report_overrun(const TsPlay *play, int cpe, const TsStep *step, TsOverrun overrun)
{
    const char *buffer = buffer_of(play, cpe, step, overrun.operand);
    report(play, cpe, buffer, overrun.how, "'%s' %s its operand %d, in buffer '%s'; %s", step->site.name,
           overrun.how, overrun.operand + 1, buffer, overrun.remedy);
}

void ts_report_unjoined(const TsPlay *play, int cpe, const TsStep *step, const char *user)
{
    g_autofree char *doer = doer_of(step);
    const char *remedy =
        g_str_has_suffix(user, "_async()") ? "call ts_wait() before the launch" : "call ts_join() first";
    report(
        play, cpe, step->site.name, "in flight",
        "%s of buffer '%s' %s part of the launch's array %d, which %s uses while the kernel is in flight; %s",
        doer, step->site.name, step->flags & TS_STEP_PUT ? "writes" : "reads",
        ts_step_block(play->recording, step, TS_BLOCK_MEMORY)->number, user, remedy);
}
