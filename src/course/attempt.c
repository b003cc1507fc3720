/* Both the program and the reference are built by the Makefile that students have. */
#include "course/attempt.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "course/folders.h"
#include "study/pool.h"

#define LEAST_TOOL_S 120 /* for the compiler and the reference, however short the lab's own limit is */
#define MOST_BYTES (2LL << 30)
#define HOST_STACK_MB 32
#define MOST_RANK_BYTES (64LL << 20) /* more for each rank: its stack, and those of its CPEs */

static TsConfined limits_of(const TsAttempt *attempt, const char *folder)
{
    double most_s = ts_json_number(attempt->assignment->lab->keys, "host-limit");
    return (TsConfined){.folder = folder, .most_s = MAX(most_s, LEAST_TOOL_S), .most_bytes = MOST_BYTES};
}

static gboolean make(const TsAttempt *attempt, const char *folder, const char *target, TsConfined *outcome,
                     GError **error)
{
    g_autoptr(GPtrArray) command = ts_command_new("make", "--silent", "--no-builtin-rules", target, NULL);
    *outcome = limits_of(attempt, folder);
    outcome->builds = TRUE;
    return ts_sandbox_run(attempt->sandbox, outcome, command, error);
}

/* ---- The reference ---- */

static gboolean check_reference(const TsAttempt *attempt, const TsConfined *outcome, GError **error)
{
    g_autofree char *messages = ts_confined_text(outcome, TS_FD_MESSAGES);
    if (!outcome->succeeded)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "the reference.c of the lab '%s' must compile, and write at most %d MiB of data\n%s",
                    attempt->assignment->lab->name, TS_MOST_FILE_BYTES >> 20, g_strchomp(messages));
    return outcome->succeeded;
}

gboolean ts_reference_build(const TsAttempt *attempt, GError **error)
{
    g_auto(TsConfined) outcome = {0};
    return ts_lab_copy_privately(attempt->assignment, NULL, attempt->reference, NULL, error) &&
           make(attempt, attempt->reference, "reference", &outcome, error) &&
           check_reference(attempt, &outcome, error);
}

/* Without an answer it writes the data. */
static gboolean run_reference(const TsAttempt *attempt, gint64 seed, GBytes *answer, TsConfined *outcome,
                              GError **error)
{
    g_autoptr(GPtrArray) command = ts_command_new(NULL, NULL);
    *outcome = limits_of(attempt, attempt->reference);
    ts_command_add(command, "%s/reference", attempt->reference);
    ts_command_add(command, "%" G_GINT64_FORMAT, seed);
    if (answer != NULL) {
        outcome->files[TS_FD_ANSWER] = g_bytes_ref(answer);
        ts_command_add(command, "/dev/fd/%d", TS_FD_ANSWER);
    }
    return ts_sandbox_run(attempt->sandbox, outcome, command, error);
}

char *ts_attempt_judge(const TsAttempt *attempt, gint64 seed, GBytes *answer, GError **error)
{
    g_auto(TsConfined) outcome = {0};
    if (!run_reference(attempt, seed, answer, &outcome, error))
        return NULL;
    g_autofree char *said = g_strstrip(ts_confined_text(&outcome, TS_FD_OUTPUT));
    if (outcome.succeeded)
        return g_strdup("");
    return g_strdup(*said != '\0' ? said : "the lab's reference fails on this answer, and does not say why");
}

/* ---- The student's program ---- */

gboolean ts_attempt_build(const TsAttempt *attempt, TsConfined *outcome, GError **error)
{
    return make(attempt, attempt->copy, "all", outcome, error);
}

static GPtrArray *exec_command(const TsAttempt *attempt, const char *report)
{
    const TsAssignment *assignment = attempt->assignment;
    g_autofree char *program = ts_program_path();
    GPtrArray *command =
        ts_command_new(program, "exec", "--check", report != NULL ? "--report" : NULL, report, NULL);
    ts_command_add(command, "--ranks=%d", (int)ts_json_number(assignment->lab->keys, "ranks"));
    ts_command_add(command, "--host-stack=%d", HOST_STACK_MB);
    ts_command_add(command, "--max-time=%s", ts_text_number(assignment->limit_s, 6).text);
    ts_command_add(command, "--result=/dev/fd/%d", TS_FD_RESULT);
    if (assignment->platform != NULL)
        ts_command_add(command, "--platform=%s/" TS_PLATFORM_FILE, attempt->copy);
    /* A few forgotten printfs would take longer than most labs' targets. */
    ts_command_add(command, "--set=print-line=0s");
    ts_command_add(command, "--set=print-footprint=0B");
    for (gpointer *change = assignment->changes->pdata; *change != NULL; change++)
        ts_command_add(command, "--set=%s", (char *)*change);
    ts_command_add(command, "%s/%s", attempt->copy, assignment->lab->name);
    ts_command_add(command, "/dev/fd/%d", TS_FD_DATA);
    ts_command_add(command, "/dev/fd/%d", TS_FD_ANSWER);
    return command;
}

gboolean ts_attempt_run(const TsAttempt *attempt, gint64 seed, gboolean reports, TsConfined *outcome,
                        GError **error)
{
    g_auto(TsConfined) data = {0};
    if (!run_reference(attempt, seed, NULL, &data, error) || !check_reference(attempt, &data, error))
        return FALSE;
    /* A report's name must end in .html. If the link cannot be made, exec says that it cannot write there. */
    g_autofree char *report = g_build_filename(attempt->copy, "report.html", NULL);
    g_autofree char *target = g_strdup_printf("/dev/fd/%d", TS_FD_REPORT);
    if (reports)
        (void)!symlink(target, report);

    JsonObject *keys = attempt->assignment->lab->keys;
    g_autoptr(GPtrArray) command = exec_command(attempt, reports ? report : NULL);
    *outcome =
        (TsConfined){.folder = attempt->copy,
                     .most_s = ts_json_number(keys, "host-limit"),
                     .most_bytes = MOST_BYTES + MOST_RANK_BYTES * (gint64)ts_json_number(keys, "ranks"),
                     .files[TS_FD_DATA] = g_bytes_ref(data.files[TS_FD_OUTPUT])};
    return ts_sandbox_run(attempt->sandbox, outcome, command, error);
}
