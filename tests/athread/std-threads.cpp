// The C++ library's threads, which rest on the simulator's pthreads.
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <thread>

static std::mutex mutex;
static std::condition_variable changed;
static std::once_flag once;
static std::atomic<int> destroyed, right;
static int turn, order, onces;

struct Own {
    int part = -1;
    ~Own()
    {
        destroyed++;
    }
};
static thread_local Own own;

static int pause_and_count()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return ++onces;
}

static void work(int part)
{
    own.part = part;
    std::call_once(once, pause_and_count);
    static int second = pause_and_count();
    // Each thread waits while it handles an exception of its own.
    try {
        try {
            throw part;
        } catch (int) {
            std::unique_lock<std::mutex> lock(mutex);
            changed.wait(lock, [part] { return turn == 2 - part; });
            order = 10 * order + part + 1;
            turn++;
            changed.notify_all();
            throw;
        }
    } catch (int caught) {
        right += caught == part && own.part == part && second == 2;
    }
}

int main()
{
    std::thread threads[] = {std::thread(work, 0), std::thread(work, 1), std::thread(work, 2)};
    while (right < 3)
        continue;
    for (std::thread &thread : threads)
        thread.join();
    std::promise<int> promise;
    std::thread keeper([&promise] { promise.set_value(pause_and_count()); });
    int promised = promise.get_future().get();
    keeper.join();
    std::printf("order %d\ndestroyed %d\npromised %d\ncgs %u\n", order, destroyed.load(), promised,
                std::thread::hardware_concurrency());
}
