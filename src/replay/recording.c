/* Records a kernel, checks it, and keeps it for every rank that launches the same. */
#include "replay/recording.h"

#include "replay/recorder.h"
#include "replay/work.h"

static void check_fit(const TsSession *session, const TsRecording *recording)
{
    if (recording->ldm.total_bytes > session->problem.ldm_bytes)
        ts_fail(TS_ERROR_FIT, "kernel '%s' needs %s B and does not fit the %s B LDM%s",
                recording->kernel->name, ts_text_count(recording->ldm.total_bytes).text,
                ts_text_count(session->problem.ldm_bytes).text, ts_ldm_map_text(&recording->ldm));
}

static void check_shortcut_earned(const TsMachine *machine, const TsRecording *recording,
                                  const TsLaunch *launch)
{
    const TsKernel *kernel = launch->kernel;
    if (kernel->shortcut == NULL)
        return;
    TsCost claimed = kernel->shortcut->cost(launch->arrays);
    double terms = claimed.rows * claimed.columns * claimed.length, done = recording->assumed.terms;
    if (done < terms && recording->follows_data)
        done = ts_recording_work(machine, recording, TS_ROUNDS_MOST).terms;
    if (done < terms * (1 - 1e-9))
        ts_fail(TS_ERROR_FAILED, "kernel '%s' skips work: its CPEs compute %s terms, and its shortcut %s",
                kernel->name, ts_text_number(done, 15).text, ts_text_number(terms, 15).text);
}

void ts_record_cpes(TsSession *session, const TsLaunch *launch, TsRecording *recording, TsGroup cpes)
{
    g_array_set_size(recording->steps, 0);
    g_array_set_size(recording->blocks, 0);
    recording->layout = 0;
    for (int id = 0; id < TS_CPES; id++) {
        recording->first[id + 1] = recording->steps->len;
        if (!(cpes & TS_CPE_BIT(id)))
            continue;
        TsCpe cpe = {.id = id,
                     .session = session,
                     .launch = launch,
                     .recording = recording,
                     .arithmetic = TS_ARITHMETIC_VECTOR};
        launch->kernel->program(&cpe, launch->sizes);
        if (cpe.depth != 0)
            TS_MISUSE(&cpe, "%s", "a loop was left by break or return");
        recording->first[id + 1] = recording->steps->len;
        if (cpe.ldm.total_bytes > recording->ldm.total_bytes)
            recording->ldm = cpe.ldm;
    }
}

/* A shortcut cannot say how much each CPE had. Among kernels that keep LDM it must run all the same, as the
 * shortcuts before it have left nothing there. */
static void do_without_counts(TsSession *session, const TsLaunch *launch, TsRecording *recording,
                              gboolean keeps_ldm)
{
    if (!keeps_ldm) {
        recording->carries_data = TRUE;
        ts_record_cpes(session, launch, recording, TS_ALL_CPES);
        return;
    }
    recording->follows_data = FALSE;
    ts_warn(&session->problem,
            "kernel '%s' is charged the rounds that it assumes, not those of the data; give its loops their "
            "stored "
            "counts, or run with --literal",
            launch->kernel->name);
}

static TsRecording *record(TsSession *session, const TsLaunch *launch, gboolean keeps_ldm)
{
    const TsMachine *machine = &session->system.machine;
    gboolean has_data = session->problem.has_data;
    TsRecording *recording = g_new0(TsRecording, 1);
    recording->kernel = launch->kernel;
    recording->steps = g_array_sized_new(FALSE, FALSE, sizeof(TsStep), TS_CPES);
    recording->blocks = g_array_new(FALSE, FALSE, sizeof(TsBlock));
    recording->carries_data = has_data && (session->literal || launch->kernel->shortcut == NULL);
    ts_record_cpes(session, launch, recording, TS_ALL_CPES);
    check_fit(session, recording);
    recording->assumed = ts_recording_work(machine, recording, TS_ROUNDS_ASSUMED);
    check_shortcut_earned(machine, recording, launch);

    if (has_data && recording->hides_counts && !recording->carries_data)
        do_without_counts(session, launch, recording, keeps_ldm);
    recording->follows_data &= has_data;
    if (recording->follows_data)
        ts_recording_bound_unevenness(machine, recording);
    return recording;
}

TsRecording *ts_recording_for(TsSession *session, const TsLaunch *launch, gboolean keeps_ldm)
{
    GByteArray *key = session->shared->key;
    guintptr head[] = {(guintptr)launch->kernel, keeps_ldm};
    g_byte_array_set_size(key, 0);
    g_byte_array_append(key, (const guint8 *)head, sizeof head);
    g_byte_array_append(key, launch->sizes, launch->sizes_bytes);
    for (int i = 0; i < TS_MAX_OPERANDS; i++) {
        const TsArray *array = &launch->arrays[i];
        gint64 shape[] = {array->rows, array->columns, i * 8 + array->type};
        if (array->rows != 0 || array->columns != 0)
            g_byte_array_append(key, (const guint8 *)shape, sizeof shape);
    }

    g_autoptr(GBytes) view = g_bytes_new_static(key->data, key->len);
    TsRecording *recording = g_hash_table_lookup(session->shared->recordings, view);
    if (recording == NULL) {
        recording = record(session, launch, keeps_ldm);
        g_hash_table_insert(session->shared->recordings, g_bytes_new(key->data, key->len), recording);
    }
    return recording;
}
