/* taihusim-cc, which `taihusim cc` becomes. Its argv[0] is the path of that taihusim. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "compiler/driver.h"
#include "taihusim.h"

static void on_crash(int number G_GNUC_UNUSED)
{
    static const char message[] =
        "taihusim: the compiler has failed, through a fault of its own; another -O level may get round it\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(TS_ERROR_FAILED);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGSEGV, on_crash);
    signal(SIGABRT, on_crash);
    signal(SIGTRAP, on_crash);

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    ts_compile(argv + 1, argv[0], warnings, &error);
    for (guint i = 0; i < warnings->len; i++)
        fprintf(stderr, "taihusim: warning: %s\n", (const char *)warnings->pdata[i]);
    if (error != NULL)
        fprintf(stderr, "taihusim: %s\n", error->message);
    /* LLVM frees little, and takes long over that. */
    _exit(error == NULL ? 0 : error->domain == TS_ERROR ? error->code : TS_ERROR_FAILED);
}
