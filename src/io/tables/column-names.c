/* The names that columns of each kind have. The first pattern that matches counts. */
#include "io/tables/column-names.h"

#include <string.h>

#define JOIN "[ _.-]"
#define LAST_WORD "^(.*" JOIN ")?"
#define UNIT "(" JOIN "?[(\\[].*|_m?s)?$"

/* The id of "humid" and "lipid" is none. */
static const char *const patterns[] = {
    [TS_NAME_NONE] = "^[a-su-wA-X]$|(?i)^([a-z]|col|column|var|feature|attr|pixel)?" JOIN "?[0-9]+$",
    [TS_NAME_OF_CLASS] =
        "(?i)^(gt|y_?true|ground" JOIN "?truth)$|^(true" JOIN "?|ground" JOIN
        "?)?(class(es)?|labels?|targets?|"
        "cluster|category|species|truth|variety|cultivar|diagnosis|klasse|classe|clase|klasa|klass|luokka|"
        "sınıf|"
        "kategorie|catégorie|categor[ií]a|etiqueta|étiquette|esp[eé]cie|esp[eè]ce|specie|класс|метка|类别|"
        "种类|标签|クラス|ラベル|클래스)(" JOIN "?(id|label|code|no))?$",
    [TS_NAME_OF_GROUP] =
        "(?i)^(group|type|kind|outcome|gruppe|groupe|grupo|typ|tipo|art|sorte|вид|qcl_[0-9]+)$|" LAST_WORD
        "(class|label|cluster|segment|species|category)$",
    [TS_NAME_OF_ID] =
        "[a-z]I[dD]$|(?i)^(|#|unnamed: ?[0-9]+|\\.\\.\\.1|row" JOIN "?(names?|num(ber)?|no)|id" JOIN ".*|"
        "(case|row|user|customer|client|cust|sample|subject|patient|record|item|product|order|person|student|"
        "employee|passenger|account|movie|obj|object|f|p)id|.*(kennung|编号|序号))$|" LAST_WORD
        "(id|uid|identifier|identifiant|identificador|id号|sku|mrn|ssn|isbn|ean|upc|imei|barcode|fips|plz|"
        "zip(" JOIN "?code)?|post(al)?" JOIN "?code)$",
    [TS_NAME_OF_HOLDER] =
        "(?i)^(patient|subject|participant|respondent|customer|client|user|student|employee|"
        "account|invoice|phone|telephone) ?#?$",
    [TS_NAME_OF_NUMBER] = "[a-z](No|Nr|Num|Number|Code|Key)$|(?i)(nummer|#|番号)$|" LAST_WORD
                          "(index|idx|row|key|pk|no|nr|num|number|serial|code|numero|número|numéro|codigo|"
                          "código|номер|№)\\.?$",
    [TS_NAME_OF_DATE] = "[a-z]Date$|(?i)" LAST_WORD "(date|datum|fecha|дата|日期)$|^date" JOIN,
    [TS_NAME_OF_TIME] = "^t$|(?i)" LAST_WORD "((date)?time(stamp)?|zeit|temps|tiempo|время|时间)" UNIT,
    [TS_NAME_OF_PERIOD] = "(?i)" LAST_WORD "(second|minute|hour|day|week|month|year|age|tenure)s?" UNIT,
    [TS_NAME_OF_QUANTITY] =
        "^[xyzYZ]$|(?i)[(\\[].+[)\\]]$|[$€£¥]|income|salary|wage|price|cost|revenue|sales|spend|profit|"
        "budget|amount|"
        "balance|population|volume|weight|distance|duration|elevation|altitude|mileage|easting|northing|"
        "(^|" JOIN ")(area|count|total|size|bytes|views|gdp|usd|eur)($|" JOIN ")",
};

static gpointer compile_patterns(gpointer unused G_GNUC_UNUSED)
{
    static GRegex *regexes[G_N_ELEMENTS(patterns)];
    for (gsize i = 0; i < G_N_ELEMENTS(patterns); i++)
        regexes[i] = g_regex_new(patterns[i], 0, 0, NULL);
    return regexes;
}

TsName ts_kind_of_name(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    const gsize longest = 200; /* some patterns take the square of the length */
    if (name == NULL)
        return TS_NAME_NONE;
    if (strlen(name) > longest)
        return TS_NAME_UNKNOWN;
    for (gsize i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_regex_match(((GRegex **)g_once(&once, compile_patterns, NULL))[i], name, 0, NULL))
            return (TsName)i;
    return TS_NAME_UNKNOWN;
}

gboolean ts_is_key_name(const char *name)
{
    TsName kind = ts_kind_of_name(name);
    return kind == TS_NAME_OF_ID || kind == TS_NAME_OF_NUMBER;
}
