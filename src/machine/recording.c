/* Records a kernel on all 64 CPEs, checks it, and keeps it for every rank that launches the same. */
#include "machine/recorder.h"

static void check_recording(const TsRecording *recording, const TsLaunch *launch)
{
    const TsKernel *kernel = launch->kernel;
    if (recording->ldm.total_bytes > ts_session.problem.ldm_bytes)
        ts_fail(TS_ERROR_FIT, "kernel '%s' needs %s B and does not fit the %s B LDM%s", kernel->name,
                ts_text_count(recording->ldm.total_bytes).text,
                ts_text_count(ts_session.problem.ldm_bytes).text, ts_ldm_map_text(&recording->ldm));
    TsCost claimed = kernel->shortcut ? kernel->shortcut->cost(launch->arrays) : (TsCost){0};
    double terms = claimed.rows * claimed.columns * claimed.length;
    if (recording->terms < terms * (1 - 1e-9))
        ts_fail(TS_ERROR_FAILED, "kernel '%s' skips work: its CPEs compute %s terms, and its shortcut %s",
                kernel->name, ts_text_number(recording->terms, 15).text, ts_text_number(terms, 15).text);
}

static TsRecording *record(const TsLaunch *launch)
{
    TsRecording *recording = g_new0(TsRecording, 1);
    recording->kernel = launch->kernel;
    gboolean interpreted = ts_session.problem.has_data && (ts_session.literal || !launch->kernel->shortcut);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(TsStep));
    gint64 first[TS_CPES + 1] = {0};
    for (int id = 0; id < TS_CPES; id++) {
        recording->actions[id] = interpreted ? g_array_new(FALSE, FALSE, sizeof(TsAction)) : NULL;
        TsCpe cpe = {id,
                     launch,
                     recording,
                     TS_ARITHMETIC_VECTOR,
                     .steps = steps,
                     .actions = recording->actions[id],
                     .weight = 1};
        launch->kernel->program(&cpe, launch->sizes);
        if (cpe.depth != 0)
            TS_MISUSE(&cpe, "%s", "a loop was left by break or return");
        first[id + 1] = steps->len;
        if (cpe.ldm.total_bytes > recording->ldm.total_bytes)
            recording->ldm = cpe.ldm;
    }
    check_recording(recording, launch);

    GByteArray *code = g_byte_array_append(g_byte_array_new(), (guint8 *)first, sizeof first);
    g_byte_array_append(code, (guint8 *)steps->data, steps->len * sizeof(TsStep));
    recording->code = g_byte_array_free_to_bytes(code);
    return recording;
}

TsRecording *ts_recording_for(const TsLaunch *launch)
{
    static GHashTable *recordings;
    static GByteArray *key;
    if (recordings == NULL) {
        recordings = g_hash_table_new(g_bytes_hash, g_bytes_equal);
        key = g_byte_array_new();
    }
    g_byte_array_set_size(key, 0);
    g_byte_array_append(key, (const guint8 *)&launch->kernel, sizeof launch->kernel);
    g_byte_array_append(key, launch->sizes, launch->sizes_bytes);
    for (int i = 0; i < TS_MAX_OPERANDS; i++) {
        const TsArray *array = &launch->arrays[i];
        gint64 shape[] = {array->rows, array->columns, i * 8 + array->type};
        if (array->rows != 0 || array->columns != 0)
            g_byte_array_append(key, (const guint8 *)shape, sizeof shape);
    }

    g_autoptr(GBytes) view = g_bytes_new_static(key->data, key->len);
    TsRecording *recording = g_hash_table_lookup(recordings, view);
    if (recording == NULL) {
        recording = record(launch);
        g_hash_table_insert(recordings, g_bytes_new(key->data, key->len), recording);
    }
    return recording;
}
