// Waits of each kind, each in a function of its own, beside threads that only idle.
#include "host.h"

#include <condition_variable>
#include <initializer_list>
#include <mutex>
#include <poll.h>
#include <semaphore.h>
#include <shared_mutex>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <thread>

#define APART extern "C" __attribute__((noipa))

extern "C" {
BURNER(compute)
}

enum { WAIT_MS = 150, IDLERS = 6 };

pthread_mutex_t plain_lock = PTHREAD_MUTEX_INITIALIZER;
std::shared_timed_mutex table_lock;
struct {
    char padding[64];
    std::mutex lock;
} cache;

static std::mutex guard;
static std::condition_variable changed;
static bool is_ready;

// Runs `wait` here, and `release` in another thread a while later.
template <class Hold, class Release, class Wait>
static void meet(Hold hold, Release release, Wait wait)
{
    sem_t is_held;
    sem_init(&is_held, 0, 0);
    std::thread other([&] {
        hold();
        sem_post(&is_held);
        usleep(WAIT_MS * 1000);
        release();
    });
    while (sem_wait(&is_held) != 0) {
    }
    wait();
    other.join();
}

template <class Lock> static void contend(Lock &lock)
{
    meet([&] { lock.lock(); }, [&] { lock.unlock(); },
         [&] { const std::lock_guard<Lock> held(lock); });
}

template <class Wait> static void receive(int ends[2], Wait wait)
{
    meet([] {}, [&] { SHOW(write(ends[1], "x", 1)); }, wait);
}

APART void on_mutex()
{
    meet([] { pthread_mutex_lock(&plain_lock); }, [] { pthread_mutex_unlock(&plain_lock); },
         [] { pthread_mutex_lock(&plain_lock); });
}

APART void on_member()
{
    contend(cache.lock);
}

APART void on_rwlock()
{
    contend(table_lock);
}

APART void on_heap_lock()
{
    auto lock = std::make_unique<std::mutex>();
    printf("heap %p\n", (void *)lock.get());
    contend(*lock);
}

APART void on_condition()
{
    meet([] {},
         [] {
             const std::lock_guard<std::mutex> held(guard);
             is_ready = true;
             changed.notify_all();
         },
         [] {
             std::unique_lock<std::mutex> held(guard);
             changed.wait(held, [] { return is_ready; });
         });
}

APART void on_sleep()
{
    usleep(WAIT_MS * 1000);
    KEEP_FRAME();
}

APART void on_pipe()
{
    int ends[2];
    char byte = 0;
    SHOW(pipe(ends));
    receive(ends, [&] { SHOW(read(ends[0], &byte, 1)); });
}

APART void on_socket()
{
    int ends[2];
    char byte = 0;
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    receive(ends, [&] { SHOW(read(ends[0], &byte, 1)); });
}

APART void on_polled_socket()
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pollfd wanted = {ends[0], POLLIN, 0};
    receive(ends, [&] { SHOW(poll(&wanted, 1, -1)); });
}

APART void on_child()
{
    IN_CHILD
    usleep(WAIT_MS * 1000);
}

APART void on_thread()
{
    std::thread(usleep, WAIT_MS * 1000).join();
}

APART void half_and_half()
{
    compute(WAIT_MS);
    usleep(WAIT_MS * 1000);
    KEEP_FRAME();
}

APART void idle()
{
    epoll_event event;
    pthread_setname_np(pthread_self(), "idler");
    epoll_wait(epoll_create1(0), &event, 1, -1);
}

int main()
{
    for (int i = 0; i < IDLERS; i++)
        std::thread(idle).detach();
    for (auto wait : {on_mutex, on_member, on_rwlock, on_heap_lock, on_condition, on_sleep, on_pipe,
                      on_socket, on_polled_socket, on_child, on_thread, half_and_half})
        wait();
}
