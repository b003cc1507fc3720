/* The prices of the C library, which on the machine is the glibc of 2006. Only qsort(), the clocks and
 * printed lines have logs, and so constants in the platform. The other counts of instructions are estimates
 * of that library's loops: its plain string functions take 8 bytes at a time, and the rest a byte at a time.
 */
#include "athread/library.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "athread/access.h"
#include "athread/blocks.h"
#include "athread/cache.h"
#include "athread/check.h"
#include "athread/clock.h"
#include "athread/cxx-library.h"
#include "athread/timing-only/library.h"

#define WORD_BYTES 8
#define LONGEST_NUMBER 64                  /* in characters */
#define CONVERSION_INSTRUCTIONS 150        /* of a format */
#define FLOAT_CONVERSION_INSTRUCTIONS 1000 /* more for a float, which is converted in multiple precision */

typedef union {
    gint64 number;
    const char *text;
} Value;

typedef struct {
    TsProcessor *self;
    Value result, arguments[TS_LIBRARY_ARGUMENTS];
    int count;                      /* of the arguments */
    gboolean is_free;               /* the machine's files are not simulated, so their bytes take no time */
    double instructions;            /* beyond those of its row */
    gint64 read_ticks, write_ticks; /* for which the MPE waits for lines */
} Call;

/* The library may have allocated a block for the program where one was freed, so a free() there may be right.
 */
static void forget_freed(const TsProcessor *self)
{
    g_hash_table_remove_all(self->rank->execution->freed);
}

/* Every byte that the library reads or writes for the program passes through here. */
static gsize touch(Call *call, const char *address, gsize bytes, gboolean writes)
{
    if (address == NULL || bytes == 0)
        return 0;
    ts_library_touched(call->self, address, bytes, writes);
    if (call->self->core != NULL) {
        ts_access_block(call->self, address, bytes, writes);
        return bytes;
    }
    ts_check_range(call->self, address, bytes, writes);
    if (call->is_free)
        return bytes;
    gint64 ticks = ts_cache_sweep(call->self->rank->cache, address, bytes);
    if (writes)
        call->write_ticks += ticks;
    else
        call->read_ticks += ticks;
    return bytes;
}

static gsize touch_string(Call *call, const char *text, gboolean writes)
{
    return text != NULL ? touch(call, text, strlen(text) + 1, writes) : 0;
}

/* With its end, if that comes within `most` bytes. */
static gsize bounded_length(const char *text, gsize most)
{
    return MIN(strnlen(text, most) + 1, most);
}

#define TEXT(index) (call->arguments[index].text)
#define SIZE(index) ((gsize)call->arguments[index].number)

/* Each function from here on touches what a kind of call has, and returns the bytes that its loop went over.
 */

/* ---- Strings and blocks ---- */

static gsize read_string(Call *call)
{
    return touch_string(call, TEXT(0), FALSE);
}

static gsize read_bounded_string(Call *call)
{
    return touch(call, TEXT(0), bounded_length(TEXT(0), SIZE(1)), FALSE);
}

static gsize find_in_string(Call *call)
{
    return call->result.text != NULL ? touch(call, TEXT(0), call->result.text - TEXT(0) + 1, FALSE)
                                     : read_string(call);
}

static gsize find_by_string(Call *call)
{
    return find_in_string(call) + touch_string(call, TEXT(1), FALSE);
}

static gsize find_in_block(Call *call)
{
    return touch(call, TEXT(0),
                 call->result.text != NULL ? (gsize)(call->result.text - TEXT(0) + 1) : SIZE(2), FALSE);
}

static gsize find_in_endless_block(Call *call)
{
    return touch(call, TEXT(0), call->result.text - TEXT(0) + 1, FALSE);
}

static gsize find_last_in_block(Call *call)
{
    const char *first = call->result.text != NULL ? call->result.text : TEXT(0);
    return touch(call, first, TEXT(0) + SIZE(2) - first, FALSE);
}

static gsize find_by_block(Call *call)
{
    gsize bytes = call->result.text != NULL ? call->result.text - TEXT(0) + SIZE(3) : SIZE(1);
    return touch(call, TEXT(0), bytes, FALSE) + touch(call, TEXT(2), SIZE(3), FALSE);
}

static gsize measure_wide_string(Call *call)
{
    return touch(call, TEXT(0), (call->result.number + 1) * sizeof(wchar_t), FALSE);
}

static gsize measure_span(Call *call)
{
    return touch(call, TEXT(0), call->result.number + 1, FALSE) + touch_string(call, TEXT(1), FALSE);
}

static gsize read_token(Call *call)
{
    return touch_string(call, call->result.text, FALSE);
}

/* Up to the first difference. */
static gsize compare(Call *call, gsize most, gboolean are_strings, gboolean folds_case)
{
    const char *a = TEXT(0), *b = TEXT(1);
    gsize bytes = 0;
    for (gboolean goes_on = TRUE; goes_on && bytes < most; bytes++) {
        gboolean same =
            folds_case ? g_ascii_tolower(a[bytes]) == g_ascii_tolower(b[bytes]) : a[bytes] == b[bytes];
        goes_on = same && !(are_strings && a[bytes] == '\0');
    }
    touch(call, a, bytes, FALSE);
    return touch(call, b, bytes, FALSE);
}

static gsize compare_blocks(Call *call)
{
    return compare(call, SIZE(2), FALSE, FALSE);
}

static gsize compare_strings(Call *call)
{
    return compare(call, call->count > 2 ? SIZE(2) : G_MAXSIZE, TRUE, FALSE);
}

static gsize compare_folded(Call *call)
{
    return compare(call, call->count > 2 ? SIZE(2) : G_MAXSIZE, TRUE, TRUE);
}

static gsize copy_string(Call *call)
{
    return touch(call, TEXT(0), touch_string(call, TEXT(1), FALSE), TRUE);
}

static gsize copy_bounded_string(Call *call)
{
    touch(call, TEXT(1), bounded_length(TEXT(1), SIZE(2)), FALSE);
    return touch(call, TEXT(0), SIZE(2), TRUE);
}

static gsize append_string(Call *call)
{
    gsize most = call->count > 2 ? SIZE(2) : G_MAXSSIZE, added = strnlen(TEXT(1), most),
          whole = strlen(TEXT(0));
    gsize kept = whole - MIN(added, whole);
    touch(call, TEXT(1), bounded_length(TEXT(1), most), FALSE);
    return touch(call, TEXT(0), kept, FALSE) + touch(call, TEXT(0) + kept, added + 1, TRUE);
}

static gsize duplicate_string(Call *call)
{
    touch(call, TEXT(0), bounded_length(TEXT(0), call->count > 1 ? SIZE(1) : G_MAXSSIZE), FALSE);
    return touch_string(call, call->result.text, TRUE);
}

static gsize copy_block(Call *call)
{
    return touch(call, TEXT(0), touch(call, TEXT(1), SIZE(2), FALSE), TRUE);
}

static gsize copy_to_mark(Call *call)
{
    gsize bytes = call->result.text != NULL ? (gsize)(call->result.text - TEXT(0)) : SIZE(3);
    return touch(call, TEXT(0), touch(call, TEXT(1), bytes, FALSE), TRUE);
}

static gsize copy_from_first(Call *call)
{
    return touch(call, TEXT(1), touch(call, TEXT(0), SIZE(2), FALSE), TRUE);
}

static gsize copy_wide_block(Call *call)
{
    return touch(call, TEXT(0), touch(call, TEXT(1), SIZE(2) * sizeof(wchar_t), FALSE), TRUE);
}

static gsize fill_wide_block(Call *call)
{
    return touch(call, TEXT(0), SIZE(2) * sizeof(wchar_t), TRUE);
}

static gsize fill_block(Call *call)
{
    return touch(call, TEXT(0), SIZE(call->count - 1), TRUE);
}

/* ---- Numbers ---- */

/* The text may be a long one, of which this is the next number. */
static gsize read_number(Call *call)
{
    const char *text = TEXT(0);
    gsize bytes = strspn(text, " \t\n");
    while (bytes < LONGEST_NUMBER &&
           (g_ascii_isalnum(text[bytes]) || (text[bytes] != '\0' && strchr("+-.", text[bytes]) != NULL)))
        bytes++;
    if (call->count > 1)
        touch(call, TEXT(1), sizeof(char *), TRUE);
    return touch(call, text, bytes, FALSE);
}

/* Such as modf(), whose last arguments point to more results. A float comes as NULL. */
static gsize write_results(Call *call, gsize bytes)
{
    for (int i = 1; i < call->count; i++)
        touch(call, TEXT(i), bytes, TRUE);
    return 0;
}

static gsize write_doubles(Call *call)
{
    return write_results(call, sizeof(double));
}

/* Or ints. */
static gsize write_floats(Call *call)
{
    return write_results(call, sizeof(float));
}

/* ---- The job's output ---- */

static gboolean is_output(const char *file)
{
    return file == (const char *)stdout || file == (const char *)stderr;
}

/* The library hands each line to the system at once. No log says what that costs a CPE. */
static void pass_on_line(Call *call)
{
    if (call->self->core != NULL)
        return;
    const TsMachine *machine = ts_machine_of(call->self);
    ts_clock_count(call->self, machine->print_line_s / ts_clock_cycle_s(call->self));
    call->read_ticks += ts_cache_sweep_system(call->self->rank->cache, (gsize)machine->print_footprint_bytes);
}

static gboolean ends_line(const char *text)
{
    return text != NULL && strchr(text, '\n') != NULL;
}

static gsize put_line(Call *call)
{
    pass_on_line(call);
    return read_string(call);
}

static gsize put_string(Call *call)
{
    if (is_output(TEXT(1)) && ends_line(TEXT(0)))
        pass_on_line(call);
    return read_string(call);
}

static gsize put_character(Call *call)
{
    if (call->result.number == '\n' && (call->count == 1 || is_output(TEXT(1))))
        pass_on_line(call);
    return 0;
}

/* ---- Formats ---- */

typedef struct {
    char letter;
    int stars;        /* arguments that give its width and precision; to scanf(), that it is skipped */
    gint64 precision; /* -1 without one, and -2 if an argument gives it */
    gsize width;
    int longs, shorts;
} Conversion;

/* Moves `format` beyond its next conversion. FALSE at the end, or if the arguments are taken by number. */
static gboolean next_conversion(const char **format, Conversion *conversion)
{
    const char *at = strchr(*format, '%');
    while (at != NULL && at[1] == '%')
        at = strchr(at + 2, '%');
    if (at == NULL)
        return FALSE;
    *conversion = (Conversion){.precision = -1};
    for (at++; *at != '\0' && strchr("-+ #'*.0123456789hlLqjztm", *at) != NULL; at++) {
        if (*at == '.')
            conversion->precision = at[1] == '*' ? -2 : g_ascii_strtoll(at + 1, NULL, 10);
        else if (g_ascii_isdigit(*at) && conversion->precision == -1)
            conversion->width = 10 * conversion->width + (*at - '0');
        conversion->stars += *at == '*';
        conversion->shorts += *at == 'h';
        conversion->longs += strchr("lLqjzt", *at) != NULL;
        if (*at == 'm') /* it takes no argument, or allocates one */
            return FALSE;
    }
    conversion->letter = *at;
    if (*at == '[')
        at = strchr(at + (at[1] == '^' && at[2] != '\0' ? 3 : at[1] != '\0' ? 2 : 1), ']');
    if (at == NULL || *at == '\0' || *at == '$')
        return FALSE;
    *format = at + 1;
    return TRUE;
}

static gboolean is_float(const Conversion *conversion)
{
    return strchr("aAeEfFgG", conversion->letter) != NULL;
}

static void charge_conversion(Call *call, const Conversion *conversion)
{
    call->instructions +=
        CONVERSION_INSTRUCTIONS + (is_float(conversion) ? FLOAT_CONVERSION_INSTRUCTIONS : 0);
}

/* The format is argument `first`. `call->count` leaves out a va_list. */
static gsize print(Call *call, int first)
{
    const char *format = TEXT(first);
    touch_string(call, format, FALSE);
    Conversion conversion;
    for (int next = first + 1; format != NULL && next_conversion(&format, &conversion); next++) {
        charge_conversion(call, &conversion);
        next += conversion.stars;
        if (conversion.letter != 's' || conversion.longs > 0 || next >= call->count || TEXT(next) == NULL)
            continue;
        gint64 most = conversion.precision == -2 ? call->arguments[next - 1].number : conversion.precision;
        touch(call, TEXT(next), bounded_length(TEXT(next), most >= 0 ? most : G_MAXSSIZE), FALSE);
    }
    return MAX(call->result.number, 0);
}

static gsize print_to_output(Call *call)
{
    if (ends_line(TEXT(0)))
        pass_on_line(call);
    return print(call, 0);
}

static gsize print_to_file(Call *call)
{
    if (is_output(TEXT(0)) && ends_line(TEXT(1)))
        pass_on_line(call);
    return print(call, 1);
}

static gsize print_to_string(Call *call)
{
    return touch(call, TEXT(0), print(call, 1) + 1, TRUE);
}

static gsize print_to_bounded_string(Call *call)
{
    gsize bytes = print(call, 2) + 1;
    touch(call, TEXT(0), MIN(bytes, SIZE(1)), TRUE);
    return bytes;
}

static gsize scanned_bytes(const Conversion *conversion, const char *target)
{
    if (conversion->letter == 's' || conversion->letter == '[')
        return strlen(target) + 1;
    if (conversion->letter == 'c')
        return MAX(conversion->width, 1);
    if (conversion->longs > 0 || conversion->letter == 'p')
        return sizeof(gint64);
    return sizeof(int) >> MIN(conversion->shorts, 2);
}

/* The result counts the targets that were written, but for those of %n. */
static gsize scan(Call *call, int first)
{
    const char *format = TEXT(first);
    gsize bytes = touch_string(call, format, FALSE);
    if (format != NULL && strstr(format, "%m") != NULL)
        forget_freed(call->self);
    gint64 left = call->result.number;
    Conversion conversion;
    for (int next = first + 1; format != NULL && next_conversion(&format, &conversion);) {
        if (conversion.stars == 0 && conversion.letter != 'n')
            left--;
        if (left < 0)
            break;
        charge_conversion(call, &conversion);
        if (conversion.stars > 0 || next >= call->count)
            continue;
        bytes += touch(call, TEXT(next), scanned_bytes(&conversion, TEXT(next)), TRUE);
        next++;
    }
    return bytes;
}

static gsize scan_input(Call *call)
{
    return scan(call, 0);
}

static gsize scan_file(Call *call)
{
    return scan(call, 1);
}

static gsize scan_string(Call *call)
{
    call->instructions += (double)read_string(call) / WORD_BYTES;
    return scan(call, 1);
}

/* ---- Files ---- */

static gsize touch_for_file(Call *call, const char *address, gint64 bytes, gboolean writes)
{
    call->is_free = TRUE;
    touch(call, address, MAX(bytes, 0), writes);
    return 0;
}

static gsize read_items(Call *call)
{
    return touch_for_file(call, TEXT(0), call->result.number * call->arguments[1].number, TRUE);
}

static gsize write_items(Call *call)
{
    gint64 bytes = call->result.number * call->arguments[1].number;
    if (is_output(TEXT(3)) && bytes > 0 && memchr(TEXT(0), '\n', bytes) != NULL)
        pass_on_line(call);
    return touch_for_file(call, TEXT(0), bytes, FALSE);
}

static gsize read_bytes(Call *call)
{
    return touch_for_file(call, TEXT(1), call->result.number, TRUE);
}

static gsize write_bytes(Call *call)
{
    if (call->arguments[0].number == STDOUT_FILENO || call->arguments[0].number == STDERR_FILENO)
        pass_on_line(call);
    return touch_for_file(call, TEXT(1), call->result.number, FALSE);
}

static gsize read_line(Call *call)
{
    return touch_string(call, call->result.text, TRUE);
}

/* ---- Others ---- */

static gsize enter_system(Call *call)
{
    ts_clock_count(call->self, ts_machine_of(call->self)->system_call_s / ts_clock_cycle_s(call->self));
    return 0;
}

static gsize read_seconds(Call *call)
{
    touch(call, TEXT(0), sizeof(time_t), TRUE);
    return enter_system(call);
}

/* A timeval is as large as a timespec. */
static gsize read_time(Call *call)
{
    touch(call, TEXT(0), sizeof(struct timespec), TRUE);
    return enter_system(call);
}

static gsize read_named_clock(Call *call)
{
    touch(call, TEXT(1), sizeof(struct timespec), TRUE);
    return enter_system(call);
}

/* The comparisons are the program's own code. */
static gsize search_sorted(Call *call)
{
    return g_bit_storage(SIZE(2));
}

/* ---- C++. The stream is the first argument. ---- */

static gsize insert(Call *call, const char *text, gsize bytes)
{
    if (ts_cxx_is_standard_output(TEXT(0)) && memchr(text, '\n', bytes) != NULL)
        pass_on_line(call);
    return bytes;
}

static gsize insert_bytes(Call *call)
{
    touch_for_file(call, TEXT(1), call->arguments[2].number, FALSE);
    return insert(call, TEXT(1), SIZE(2));
}

static gsize insert_string(Call *call)
{
    return TEXT(1) != NULL ? insert(call, TEXT(1), touch_string(call, TEXT(1), FALSE)) : 0;
}

static gsize insert_character(Call *call)
{
    return insert(call, &(char){(char)SIZE(1)}, 1);
}

/* Of the manipulators that take the stream, programs use std::endl. */
static gsize insert_newline(Call *call)
{
    return insert(call, "\n", 1);
}

/* The file may have fewer. */
static gsize extract_bytes(Call *call)
{
    const TsMemoryBlock *block = ts_block_at(call->self->rank->execution, TEXT(1));
    gint64 room = block != NULL ? block->begin + block->bytes - TEXT(1) : G_MAXINT64;
    return touch_for_file(call, TEXT(1), MIN(call->arguments[2].number, room), TRUE);
}

static gsize hash_bytes(Call *call)
{
    return touch(call, TEXT(0), SIZE(1), FALSE);
}

/* ---- The table ---- */

static const struct {
    const char *names;                      /* or patterns. The first row that has a match counts */
    double instructions, byte_instructions; /* for the call, and for each byte that `touches` returns */
    gsize (*touches)(Call *call);
} rows[] = {
    {"", 30},
    {"strlen strrchr rindex", 15, 0.625, read_string},
    {"strnlen", 15, 0.75, read_bounded_string},
    {"strchr index strchrnul", 20, 1, find_in_string},
    {"strstr strpbrk strcasestr", 30, 6, find_by_string},
    {"memchr", 20, 0.75, find_in_block},
    {"rawmemchr", 20, 0.75, find_in_endless_block},
    {"memrchr", 20, 0.75, find_last_in_block},
    {"memmem", 30, 6, find_by_block},
    {"wcslen", 15, 1, measure_wide_string},
    {"strspn strcspn", 20, 8, measure_span},
    {"strtok strtok_r strsep", 50, 8, read_token},
    {"memcmp bcmp", 20, 0.75, compare_blocks},
    {"strcmp strncmp strcoll", 20, 1, compare_strings},
    {"strcasecmp strncasecmp", 20, 10, compare_folded},
    {"strcpy stpcpy", 20, 1, copy_string},
    {"strncpy stpncpy", 30, 1, copy_bounded_string},
    {"strcat strncat", 35, 1, append_string},
    {"strdup strndup", 150, 1.625, duplicate_string},
    {"memcpy memmove mempcpy", 20, 0.375, copy_block},
    {"memccpy", 20, 6, copy_to_mark},
    {"swab", 20, 3, copy_from_first},
    {"wmemcpy wmemmove", 20, 0.375, copy_wide_block},
    {"wmemset", 20, 0.5, fill_wide_block},
    {"memset bzero explicit_bzero", 20, 0.25, fill_block},
    {"atoi atol atoll strtol strtoll strtoul strtoull", 70, 15, read_number},
    {"atof strtod strtof strtold", 400, 50, read_number},
    {"puts", 80, 1, put_line},
    {"fputs", 80, 1, put_string},
    {"putchar putc fputc", 30, 0, put_character},
    {"printf vprintf", 200, 4, print_to_output},
    {"fprintf vfprintf dprintf asprintf vasprintf", 200, 4, print_to_file},
    {"sprintf vsprintf", 250, 4, print_to_string},
    {"snprintf vsnprintf", 250, 4, print_to_bounded_string},
    {"scanf vscanf", 200, 20, scan_input},
    {"fscanf vfscanf", 200, 20, scan_file},
    {"sscanf vsscanf", 250, 20, scan_string},
    {"fgets", 80, 1, read_line},
    {"fread", 80, 0, read_items},
    {"fwrite", 80, 0, write_items},
    {"read pread pread64", 30, 0, read_bytes},
    {"write pwrite pwrite64", 30, 0, write_bytes},
    {"modf", 30, 0, write_doubles},
    {"modff frexp frexpf", 30, 0, write_floats},
    {"remquo remquof lgamma_r lgammaf_r", 250, 0, write_floats},
    {"sincos", 400, 0, write_doubles},
    {"sincosf", 400, 0, write_floats},
    {"cexp cexpf clog clogf csin csinf ccos ccosf ctan ctanf csqrt csqrtf cpow cpowf jn yn", 600},
    {"rand random rand_r drand48 erand48 lrand48 nrand48 mrand48 jrand48", 50},
    {"srand srandom", 5000},
    {"malloc calloc realloc memalign aligned_alloc posix_memalign valloc _Znwm* _Znam*", 100},
    {"free _ZdlPv* _ZdaPv*", 60},
    {"bsearch", 20, 12, search_sorted},
    {"time", 0, 0, read_seconds},
    {"gettimeofday timespec_get", 0, 0, read_time},
    {"clock_gettime", 0, 0, read_named_clock},
    {"clock ftime times getrusage _ZNSt6chrono*clock3nowEv", 0, 0, enter_system},

    /* The parts of the C++ library that are not templates. They are priced before the call, with no result.
     */
    {"_ZSt16__ostream_insertIc* _ZNSo5writeEPKcl", 80, 1, insert_bytes},
    {"_ZStlsISt11char_traitsIcEE*_PKc", 80, 1, insert_string},
    {"_ZStlsISt11char_traitsIcEE*_c _ZNSo3putEc", 80, 1, insert_character},
    {"_ZSt4endlIc* _ZNSolsEPFRSoS_E", 160, 1, insert_newline},
    {"_ZNSi4readEPcl", 80, 0, extract_bytes},
    {"_ZNSo9_M_insertIdEE* _ZNSo9_M_insertIeEE* _ZNSolsEd _ZNSolsEf _ZNSolsEe",
     250 + CONVERSION_INSTRUCTIONS + FLOAT_CONVERSION_INSTRUCTIONS},
    {"_ZNSi10_M_extractId* _ZNSi10_M_extractIf* _ZNSi10_M_extractIe* _ZNSirsERd _ZNSirsERf _ZNSirsERe",
     250 + CONVERSION_INSTRUCTIONS + FLOAT_CONVERSION_INSTRUCTIONS},
    {"_ZNSo9_M_insertI* _ZNSolsE? _ZNSi10_M_extractI* _ZNSirsER?", 200 + CONVERSION_INSTRUCTIONS},
    {"_ZSt7getlineI* _ZStrsIc*", 200},
    {"_ZNSo5flushEv _ZStls*", 80},
    {"_ZNSt*streamIc*EEC?E* _ZNSt9basic_iosIc*4initE*", 500},
    {"_ZSt29_Rb_tree_insert_and_rebalance* _ZSt28_Rb_tree_rebalance_for_erase*", 50},
    {"_ZSt18_Rb_tree_??crement*", 12},
    {"_ZSt11_Hash_bytes*", 20, 1, hash_bytes},
    {"__cxa_throw __cxa_rethrow _ZSt*__throw_*", 10000},
};

static guint32 find_row(const char *name)
{
    /* The host's headers send scanf() and strtol() to versions for each standard. */
    if (g_str_has_prefix(name, "__isoc"))
        name = strchr(name + strlen("__isoc"), '_') + 1;
    for (guint32 row = 1; row < G_N_ELEMENTS(rows); row++) {
        g_auto(GStrv) names = g_strsplit(rows[row].names, " ", -1);
        for (char **pattern = names; *pattern != NULL; pattern++)
            if (g_pattern_match_simple(*pattern, name))
                return row;
    }
    return 0;
}

/* A link asks for each call, and a program in C++ has tens of thousands. */
guint32 ts_library_row(const char *name)
{
    static GHashTable *known;
    if (known == NULL)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, name))
        g_hash_table_insert(known, g_strdup(name), GUINT_TO_POINTER(find_row(name)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(known, name));
}

gboolean ts_library_takes_arguments(guint32 row)
{
    return rows[row].touches != NULL;
}

/* ---- What compiled code calls ---- */

/* A CPE seldom pairs the instructions of such code. */
static double cycles_of(const TsProcessor *self, double instructions)
{
    return self->core != NULL ? instructions : instructions / ts_machine_of(self)->mpe_issue;
}

static void after_call(TsProcessor *self, guint32 row, gint64 result, const gint64 *arguments, int count)
{
    double instructions = rows[row].instructions;
    if (row == 0)
        forget_freed(self);
    if (rows[row].touches != NULL) {
        /* They are copied, as another CPE may run while this one waits for memory. */
        Call call = {.self = self, .result.number = result, .count = count};
        memcpy(call.arguments, arguments, count * sizeof *arguments);
        instructions += (double)rows[row].touches(&call) * rows[row].byte_instructions;
        instructions += call.instructions;
        if (self->core == NULL)
            ts_cache_wait(self, MAX(call.read_ticks, call.write_ticks));
    }
    ts_clock_count(self, cycles_of(self, instructions));
}

typedef struct {
    GCompareDataFunc compare;
    gpointer data;
    gint64 comparisons;
} Sort;

static int count_comparison(gconstpointer a, gconstpointer b, gpointer data)
{
    Sort *sort = data;
    sort->comparisons++;
    return sort->compare(a, b, sort->data);
}

/* The last merges of a long array no longer fit the cache with their copy. */
static double merges_from_memory(const TsProcessor *self, gsize bytes)
{
    return fmax(ceil(log2(2 * (double)bytes / ts_machine_of(self)->mpe_cache_bytes)), 0);
}

/* A merge sort, as the machine's is and the host's may not be. Each comparison moves one element. */
static void sort_with_data(TsProcessor *self, char *elements, gsize count, gsize bytes,
                           GCompareDataFunc compare_elements, gpointer data)
{
    Sort state = {.compare = compare_elements, .data = data};
    Call call = {.self = self};
    guint32 site = self->registers.site;
    touch(&call, elements, count * bytes, FALSE);
    g_qsort_with_data(elements, (int)count, bytes, count_comparison, &state);
    self->registers.site = site;
    touch(&call, elements, count * bytes, TRUE);
    if (self->core == NULL)
        ts_cache_wait(self, call.read_ticks + llround((1 + merges_from_memory(self, count * bytes)) *
                                                      (double)call.write_ticks));
    double move_cycles = floor((double)bytes / WORD_BYTES) * self->rank->execution->prices.copy_cycles;
    ts_clock_count(self, (double)state.comparisons * (ts_machine_of(self)->sort_step_cycles + move_cycles));
}

/* The comparison ignores a third argument. */
static void sort(TsProcessor *self, char *elements, gsize count, gsize bytes,
                 GCompareDataFunc compare_elements)
{
    sort_with_data(self, elements, count, bytes, compare_elements, NULL);
}

const TsImport ts_library_imports[] = {
    TS_IMPORT("ts.library", after_call, TS_SIDE_BOTH),
    TS_IMPORT("qsort", sort, TS_SIDE_BOTH),
    TS_IMPORT("qsort_r", sort_with_data, TS_SIDE_BOTH),
    {NULL},
};
