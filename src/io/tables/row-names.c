/* The names of totals and statistics. A name proves nothing: it only lowers what the numbers must show. */
#include "io/tables/row-names.h"

#include <string.h>

#define LONGEST_WORD 31

static const char *const words[] = {
    [TS_LABEL_STATISTIC] = "sd se sem var n q1 q2 q3 iqr 25% 50% 75% mode range skewness kurtosis",
    [TS_LABEL_COUNT] = "count anzahl 计数",
    [TS_LABEL_LEAST] = "min minimum mínimo minimo Минимум 最小值",
    [TS_LABEL_MOST] = "max maximum máximo massimo Максимум 最大值",
    [TS_LABEL_MEDIAN] = "median médiane mediana Медиана 中位数",
    [TS_LABEL_VARIANCE] = "variance varianz varianza Дисперсия 方差",
    [TS_LABEL_DEVIATION] = "std stdev stddev deviation standardabweichung 标准差",
    [TS_LABEL_MEAN] = "mean average avg mittelwert durchschnitt moyenne promedio Среднее 平均值 平均",
    [TS_LABEL_SUM] = "sum suma somme all overall",
    [TS_LABEL_TOTAL] = ("total totals subtotal totale totaal totalt gesamt summe zwischensumme ergebnis "
                        "gesamtergebnis razem toplam Итого ИТОГО Всего ВСЕГО 合计 总计 小计 合計 합계"),
};

typedef struct {
    GHashTable *labels;   /* by word, with ASCII in lower case */
    guint32 lengths[256]; /* by ends_of(), a bit for the length of each word */
} Lexicon;

static guint8 ends_of(const char *word, gsize length)
{
    return 31 * (word[0] | ' ') + (word[length - 1] | ' ');
}

static gpointer make_lexicon(gpointer unused G_GNUC_UNUSED)
{
    static Lexicon lexicon;
    lexicon.labels = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize label = TS_LABEL_OTHER + 1; label < G_N_ELEMENTS(words); label++) {
        g_autofree char **list = g_strsplit(words[label], " ", 0);
        for (char **word = list; *word != NULL; word++) {
            g_hash_table_insert(lexicon.labels, *word, GSIZE_TO_POINTER(label));
            lexicon.lengths[ends_of(*word, strlen(*word))] |= 1U << strlen(*word);
        }
    }
    return &lexicon;
}

/* This runs for every row, so most words are told apart by their length and their ends. */
static TsLabel label_of_word(const char *word, gsize length)
{
    static GOnce once = G_ONCE_INIT;
    const Lexicon *lexicon = g_once(&once, make_lexicon, NULL);
    if (length == 0 || length > LONGEST_WORD || !(lexicon->lengths[ends_of(word, length)] >> length & 1))
        return TS_LABEL_OTHER;
    char lower[LONGEST_WORD + 1] = "";
    for (gsize i = 0; i < length; i++)
        lower[i] = g_ascii_tolower(word[i]);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(lexicon->labels, lower));
}

/* By its first word, or by its last. A row that the numbers cannot vouch for must have no other word: "Range
 * Rover" is a car. */
TsLabel ts_label_of(TsCell cell)
{
    if (cell.length == 0 || (g_ascii_isdigit(*cell.text) && g_ascii_isdigit(cell.text[cell.length - 1])))
        return TS_LABEL_OTHER;
    gsize length = 0;
    while (length < cell.length && (g_ascii_isalnum(cell.text[length]) || cell.text[length] == '%' ||
                                    (guchar)cell.text[length] > 127))
        length++;
    const char *space = memrchr(cell.text + length, ' ', cell.length - length);
    TsLabel first = label_of_word(cell.text, length);
    TsLabel last = space ? label_of_word(space + 1, cell.text + cell.length - space - 1) : TS_LABEL_OTHER;
    TsLabel label = MAX(first, last);
    return label == TS_LABEL_STATISTIC && length < cell.length ? TS_LABEL_OTHER : label;
}
