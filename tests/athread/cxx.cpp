/* C++ on both sides. The first argument names a case. */
#include <algorithm>
#include <iostream>

#define COUNT 64

struct Job {
    int values[64][COUNT];
    alignas(128) long results[64][16]; /* a line for each CPE, as the Pro has caches */
};

/* Both sides have these, each with its own code. */
struct Shape {
    virtual ~Shape() = default;
    virtual int area() const = 0;
};

struct Square : Shape {
    int side;
    explicit Square(int side) : side(side)
    {
    }
    __attribute__((noinline)) int area() const override
    {
        return side * side;
    }
};

template <class T> __attribute__((noinline)) T weighted_sum(const T *values, int count)
{
    T sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i] * (i + 1);
    return sum;
}

__attribute__((noinline)) inline int area_of(const Shape &shape)
{
    return shape.area(); /* virtual */
}

#ifdef __sw_slave__
#include <slave.h>

template <class T> class Buffer
{
  public:
    explicit Buffer(int count) : count(count), data(static_cast<T *>(ldm_malloc(count * sizeof(T))))
    {
    }
    ~Buffer()
    {
        ldm_free(data, count * sizeof(T));
    }
    T *begin()
    {
        return data;
    }
    T *end()
    {
        return data + count;
    }

  private:
    int count;
    T *data;
};

static void start_get(const int *memory, int *ldm, volatile int *reply)
{
    athread_get(PE_MODE, memory, ldm, COUNT * sizeof *ldm, reply, 0, 0, 0);
}

static const long offset = atol("1000"); /* a constructor makes it, before main() */

static int count_call()
{
    thread_local int calls{2};
    return calls++;
}

extern "C" void sort_rows(Job *job)
{
    size_t room = get_allocatable_size();
    long result = offset + count_call() + count_call();
    {
        Buffer<int> row(COUNT);
        volatile int reply = 0;
        start_get(job->values[_MYID], row.begin(), &reply);
        while (reply != 1)
            ;
        std::sort(row.begin(), row.end(), [](int a, int b) { return a > b; }); /* sort */
        result += weighted_sum(row.begin(), COUNT) + area_of(Square(_MYID));
    }
    job->results[_MYID][0] = get_allocatable_size() == room ? result : -1;
}

extern "C" void sort_early(Job *job)
{
    Buffer<int> row(COUNT);
    volatile int reply = 0;
    start_get(job->values[_MYID], row.begin(), &reply);
    std::sort(row.begin(), row.end()); /* early */
    while (reply != 1)
        ;
}

template <int Count> __attribute__((noinline)) int overflow(int index)
{
    volatile int large[Count]; /* frame */
    large[index] = index;
    return large[index];
}

extern "C" void fill_ldm(Job *job)
{
    job->results[_MYID][0] = overflow<70000>(_MYID);
}

extern "C" void measure(Shape *shape)
{
    printf("%d\n", area_of(*shape));
}

extern "C" void give_up(void *)
{
    throw 7; /* throw on a CPE */
}

#else
#include <athread.h>
#include <map>
#include <memory>
#include <mpi.h>
#include <random>
#include <sstream>
#include <string>
#include <vector>

extern "C" void slave_sort_rows(Job *), slave_sort_early(Job *), slave_fill_ldm(Job *),
    slave_measure(Shape *), slave_give_up(void *);

static int rank;
static Job job;

static struct Witness {
    std::string name = std::string(20, 'w');
    bool speaks = false;
    ~Witness()
    {
        if (speaks)
            std::cout << "destroyed " << name.size() + rank << "\n";
    }
} witness;

template <class Kernel> static void run(Kernel *kernel, void *argument)
{
    athread_init();
    athread_spawn64(kernel, argument);
    athread_join();
}

static void sort_on_cpes()
{
    std::mt19937 generator(1);
    for (auto &row : job.values)
        for (int &value : row)
            value = generator() % 1000;
    run(slave_sort_rows, &job);
    int right = 0;
    for (int id = 0; id < 64; id++) {
        std::vector<int> row(job.values[id], job.values[id] + COUNT);
        for (int i = 0; i < COUNT; i++)
            std::iter_swap(row.begin() + i, std::max_element(row.begin() + i, row.end()));
        right += job.results[id][0] == 1005 + weighted_sum(row.data(), COUNT) + area_of(Square(id));
    }
    std::cout << "right " << right << std::endl;
}

/* Each rank changes the stream, and is in a handler, while the others run. */
static void be_a_process()
{
    std::ios::sync_with_stdio(false);
    std::stringbuf aside;
    std::streambuf *screen = std::cout.rdbuf();
    std::cout.precision(rank + 2);
    if (rank == 1)
        std::cout.rdbuf(&aside);
    try {
        try {
            throw rank;
        } catch (...) {
            MPI_Barrier(MPI_COMM_WORLD);
            throw;
        }
    } catch (int thrown) {
        std::cout << "third" << rank << " " << thrown + 1 / 3. << "\n";
    }
    MPI_Barrier(MPI_COMM_WORLD);
    std::cout.rdbuf(screen);
    std::cout << "aside" << rank << " " << aside.str().size() << "\n";
    std::cout << "seed" << rank << " " << std::random_device()() << "\n";
    witness.speaks = true;
}

/* The library frees the program's blocks, and the program the library's. */
static void trade_blocks()
{
    std::map<std::string, int> counts;
    for (int round = 0; round < 300; round++) {
        std::istream *text = new std::istringstream(std::string(20 + round, 'a') + "\n");
        std::string line(17, 'b');
        std::getline(*text, line);
        delete text;
        counts[line.substr(0, 16 + round % 3)] += line.back() == 'a';
    }
    std::cout << "count " << counts[std::string(16, 'a')] << "\n";
    try {
        std::vector<char> huge(1L << 50);
        std::cout << (void *)huge.data();
    } catch (const std::bad_alloc &) {
        std::cout << "refused 1\n";
    }
}

template <class Work> static void time_rounds(const char *name, Work work)
{
    double began_s = MPI_Wtime();
    for (int round = 0; round < 100; round++)
        work(round);
    printf("%s %g\n", name, MPI_Wtime() - began_s);
}

static void time_formats()
{
    std::ostringstream text;
    auto buffer = std::make_shared<std::vector<char>>(64); /* it is counted by atomic instructions */
    time_rounds("stream", [&](int round) { text << round / 7.; });
    time_rounds("printf", [=](int round) { snprintf(buffer->data(), 64, "%g", round / 7.); });
    time_rounds("cout", [](int round) { round % 2 ? std::cout << "." << std::endl : std::cout << ".\n"; });
    time_rounds("puts", [](int) { puts("."); });
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::string name = argv[1];
    std::vector<int> values(argc); /* vector */
    Square square(argc);
    if (name == "sort")
        sort_on_cpes();
    if (name == "process")
        be_a_process();
    if (name == "blocks")
        trade_blocks();
    if (name == "formats")
        time_formats();
    if (name == "early")
        run(slave_sort_early, &job);
    if (name == "frame")
        run(slave_fill_ldm, &job);
    if (name == "virtual")
        run(slave_measure, &square);
    if (name == "throw")
        run(slave_give_up, nullptr);
    if (name == "beyond")
        std::cout << values[argc]; /* beyond */
    if (name == "at")
        std::cout << values.at(argc + 1); /* at */
    if (name == "twice") {
        int *volatile block = new int;
        delete block;
        delete block; /* twice */
    }
    MPI_Finalize();
}
#endif
