/* ARFF, libsvm, Matrix Market, lists of edges and vectors, as their archives and tools write them. */
#include "files.h"

#define ARFF_HEADER "@relation r\n@attribute x real\n@attribute y numeric\n@attribute class {0,1}\n@data\n"
#define MARKET "%%MatrixMarket matrix "

typedef struct {
    const char *text, *expected;
} Case;

static TsReadOptions as(const char *format)
{
    return (TsReadOptions){.type = TS_F64, .format = format};
}

static void arff_gives_its_numeric_attributes(G_GNUC_UNUSED void **state)
{
    static const char *const forms[] = {
        ARFF_HEADER "1.5,0,1\n-3,4e1,0\n",
        ARFF_HEADER "1.5\t0\t1\n  -3 40 0\n%\n%\n",
        ARFF_HEADER "1.5, 0, '1', {5}\n-3,40,0, % the last\n",
        ARFF_HEADER "{0 1.5, 2 1}\n{ 0 -3,1 40 }, {2}\n",
        "\xef\xbb\xbf% 5\" of it's \"\r\n\r\n@RELATION 'a b'\r\n@ATTRIBUTE\t'x 1'\tREAL\r\n"
        "@ATTRIBUTE \"y\" Integer [0, 40]\r\n@ATTRIBUTE CLASS{ 'a, b', c}\r\n@inputs x, y\r\n@DATA\r\n"
        "1.5,0,'it\\'s, % 1'\r\n-3,40,Iris setosa",
        "@relation r\n@attribute d date 'yyyy-MM-dd HH:mm'\n@attribute x real\n@attribute y real\n"
        "@attribute class string\n@data\n\"2001-04-03 12:12\",1.5,0,#a\n?,-3,40,b\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(TsDataset) plain = must_read(put_text(forms[i]), F64);
        assert_matrix(plain->samples, "1.5 0 / -3 40");
        assert_notice(plain, "--truth-column");
        g_autoptr(TsDataset) scored = must_read("data", (TsReadOptions){.truth_column = "class"});
        assert_matrix(scored->truth, "0 / 1");
    }
    assert_reads(put_text(ARFF_HEADER "1,2,0\n?,4,?\n3,6,1\n"), (TsReadOptions){.missing = "mean"},
                 "1 2 / 2 4 / 3 6");
}

static void libsvm_gives_a_class_and_dense_rows(G_GNUC_UNUSED void **state)
{
    static const char *const forms[] = {
        "1 1:0.5 3:2\n0 2:1\n",
        "# from scikit-learn\n#\n1.0 0:0.5 2:2\n0.0 1:1\n",
        "+1 qid:7 1:.5\t3:2e0 # a\r\n-1 qid:7 2:1 \r\n",
        "1,4 1:0.5 3:2\n 2:1\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(TsDataset) dataset = must_read(put_text(forms[i]), F64);
        assert_matrix(dataset->samples, "0.5 0 2 / 0 1 0");
        assert_matrix(dataset->truth, "0 / 1");
        assert_reads("data", (TsReadOptions){.truth_column = "class", .drop = "3"}, "0.5 2 / 0 0");
    }
    assert_reads(put_text("1\n2 2:3\n"), F64, "0 0 / 0 3");
    assert_reads(put_text("7 12:30\n8 9:45\n"), F64, "7 / 8");
    assert_reads(put_file("a.LIBSVM", "7 2:30\n", -1), F64, "0 30");
    assert_reads(put_text("7 1:5\n8 2:5\n"), as("table"), "7 / 8");
}

static void matrix_market_gives_the_matrix(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {MARKET "coordinate real general\n%-\n\n2 3 3\n2 3 .5\n1 1 4\n2 3 1\n", "4 0 0 / 0 0 1.5"},
        {"%MatrixMarket MATRIX Coordinate pattern symmetric \n2 2 2\n2 1\n2 2\n", "0 1 / 1 1"},
        {MARKET "coordinate integer skew-symmetric\n2 2 1\n2 1 3\n", "0 -3 / 3 0"},
        {MARKET "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", "1 3 5 / 2 4 6"},
        {MARKET "array real symmetric\n2 2\n1\n2\n3\n", "1 2 / 2 3"},
        {MARKET "array real skew-symmetric\n3 3\n1\n2\n3\n", "0 -1 -2 / 1 0 -3 / 2 3 0"},
        {MARKET "coordinate real general\n1 2 0\n", "0 0"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_reads(put_text(cases[i].text), F64, cases[i].expected);
}

static void edges_give_a_symmetric_matrix(G_GNUC_UNUSED void **state)
{
    static const char path[] = "0 1 0 / 1 0 1 / 0 1 0", weighted[] = "0 2.5 0 / 2.5 0 1 / 0 1 0";
    static const Case cases[] = {
        {"2 1\n0 1\n1 0\n", path},
        {"100\t20\n3\t20\n", path},
        {"node_1,node_2\n1,2\n2,3\n", path},
        {"node1 node2\nnode2 node3\n", path},
        {"0.0e+00 1.0e+00\n1 2\n", path},
        {"Source;Target;Weight\nNew York;Rome;2.5\nRome;Oslo;1\n", weighted},
        {"Source,Target,Type,Weight\na,b,Undirected,2.5\nb,c,Undirected,1\n", weighted},
        {"Gene 1\tGene 2\nGene 2\tGene 3\n", path},
        {"sep=;\nRoads;;\n;;\nfrom;to;weight\n1;2;2,5\n;;\n2;3;1\n", weighted},
        {"Friends\n\nsource,target\n\"Li, Na\",Bo\nBo,Al\n", path},
        {"% made by A, B\n1 2\t2.5\n2 3\t1\n", weighted},
        {"id,to,from,time,weight\n1,b,a,7,2.5\n2,c,b,8,1\n", weighted},
        {"1 2 1700000000\n2 3 1700000001\n", path},
        {"\"a\" \"b\"\n\"1\" 7 8\n\"2\" 8 9\n", path},
        {"Gene A\tGene B\nTP53\tMDM2\nMDM2\tAKT1\n", path},
        {"a b\nb 1\n1 1 \n", "0 1 0 / 1 0 1 / 0 1 1"},
        {"0 1 {'colour': 'red', 'weight': 2.5}\n1 2 {}\n", weighted},
        {"1 2 2.5 1700000000\n2 1 1 1700000001\n2 3 1 1700000002\n", weighted},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_reads(put_text(cases[i].text), as("edges"), cases[i].expected);
        assert_reads(put_file("a.edges", cases[i].text, -1), F64, cases[i].expected);
    }
    assert_refused(put_text("from,to,weight\na,b,x\nb,c,1\nc,a,1\n"), as("edges"), "line 2: the weight 'x'");
    assert_refused(put_text("von,nach\na,b\nb,c\n"), as("edges"), "--header yes or --header no");
    assert_reads("data", (TsReadOptions){.format = "edges", .header = TS_ANSWER_YES}, path);
    assert_reads(put_text("a,b,2.5,9\nb,c,1,9\n"), (TsReadOptions){.format = "edges", .drop = "3-4"}, path);
    assert_reads(put_text("a,b,9,2.5\nb,c,9,1\n"), (TsReadOptions){.format = "edges", .keep = "4"}, weighted);
    assert_reads(put_text("% bip\n1 1\n2 1\n"), F64, "0 0 1 / 0 0 1 / 1 1 0");
    assert_reads(put_text("% sym unweighted\n% 2 3 3\n1 2\n2 3\n"), F64, path);
    g_autoptr(TsDataset) snap = must_read(put_text("# A network\n# Nodes: 3 Edges: 2\n3\t5\n5\t9\n"), F64);
    assert_matrix(snap->samples, path);
    assert_notice(snap, "only those that have an edge, from number 3 to 9");
}

static void a_graph_can_stay_sparse(G_GNUC_UNUSED void **state)
{
    const TsReadOptions sparse = {.type = TS_F64, .keep_sparse = TRUE};
    const char *path = put_text(MARKET "coordinate real symmetric\n5000000 5000000 1\n5000000 1 2\n");
    g_autoptr(TsDataset) dataset = must_read(path, sparse);
    assert_int_equal(dataset->samples->rows, 5000000);
    assert_matrix(dataset->entries, "0 4999999 2 / 4999999 0 2");
    assert_refused(path, F64, "as a dense matrix of 5,000,000 x 5,000,000");
    assert_refused(put_text(MARKET "array real general\n1 2\n1\n2\n"), sparse, "that of a graph is square");
    assert_refused(put_text(MARKET "array real general\n1 1\nnan\n"), sparse, "no finite number");
}

static void vectors_have_one_length(G_GNUC_UNUSED void **state)
{
    static const char bytes[] = "\2\0\0\0\1\xff\2\0\0\0\3\4";
    assert_reads(put_file("a.bvecs", bytes, 12), F32, "1 255 / 3 4");
    assert_reads(put_file("data", "\1\0\0\0\0\0\xc0\x3f", 8), as("fvecs"), "1.5");
    assert_refused(put_file("a.bvecs", bytes, 11), F32, "vector 2 is truncated");
    assert_refused(put_file("a.bvecs", "\1\0\0\0\1\2\0\0\0\3\4", 11), F32, "vector 2 has a length of 2");
    assert_refused(put_file("a.fvecs", "1,2\n3,4\n", -1), F32, "outside the limits");
}

static void faults_are_refused_with_their_cause(G_GNUC_UNUSED void **state)
{
    static const Case cases[] = {
        {ARFF_HEADER "1,2,0\n1,0\n", "line 7: it has values for 2 of the 3 attributes"},
        {ARFF_HEADER "1,5,2,5,0\n", "line 6: it has more values than the 3 attributes"},
        {ARFF_HEADER "1,?,0\n", "line 6, column 2 (y): '?' is a missing value"},
        {ARFF_HEADER "{3 1}\n", "indices from 0 to 2"},
        {ARFF_HEADER "{0 1\n", "a sparse row is"},
        {ARFF_HEADER, "no samples"},
        {"@relation r\n@attribute x real\n1\n", "line 3: '1' is not @relation"},
        {"@relation r\n@attribute a b real\n", "quote a name with spaces"},
        {"@relation r\n@attribute bag relational\n", "flatten it"},
        {"@relation r\n@attribute c {a,b}\n@data\na\n", "none of its attributes is numeric"},
        {"1 1:2\n1 3:1 2:1\n", "line 2: index 2 follows 3"},
        {"1 1:2\n1 2:x\n", "line 2: '2:x' is not libsvm's"},
        {"1 16777216:2\n", "beyond the limit"},
        {MARKET "coordinate complex general\n", "complex"},
        {MARKET "coordinate real\n", "begins with a banner"},
        {MARKET "coordinate real general\n2 2\n", "line 2: the numbers of rows, columns and entries"},
        {MARKET "coordinate real general\n2 2 2\n1 1 1\n", "1 of the 2 entries"},
        {MARKET "coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more than"},
        {MARKET "coordinate real general\n2 2 1\n0 1 1\n", "count from 1"},
        {MARKET "coordinate real general\n2 2 1\n1 1\n", "line 3: it has 2 fields"},
        {MARKET "coordinate real general\n2 99999999 1\n", "beyond the limit"},
        {MARKET "coordinate real general\n2 2 9999999999\n", "more than the limit"},
        {"# Directed graph\n1 2\n3\n", "line 3, column 2: the line ends after 1 of 2 cells"},
        {"# Directed graph\n1 2 heavy\n", "line 2: the weight 'heavy'"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(put_text(cases[i].text), F32, cases[i].expected);
    assert_refused(put_text("1,2\n"), as("tiff"), "lacks the signature of tiff");
    assert_refused("data", as("xml"), "--format: 'xml' is not one of table, arff");
}

static void every_name_of_a_format_is_known(G_GNUC_UNUSED void **state)
{
    g_auto(GStrv) names = g_strsplit(TS_FORMAT_NAMES, "|", -1);
    for (char **name = names; *name != NULL; name++)
        assert_refused(put_text(""), as(*name), "data: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arff_gives_its_numeric_attributes),
        cmocka_unit_test(libsvm_gives_a_class_and_dense_rows),
        cmocka_unit_test(matrix_market_gives_the_matrix),
        cmocka_unit_test(edges_give_a_symmetric_matrix),
        cmocka_unit_test(a_graph_can_stay_sparse),
        cmocka_unit_test(vectors_have_one_length),
        cmocka_unit_test(faults_are_refused_with_their_cause),
        cmocka_unit_test(every_name_of_a_format_is_known),
    };
    return run_in_scratch_folder(tests);
}
