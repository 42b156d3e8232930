/* A loop that sleeps 99% of the time and still does most of the work, beside idle threads and a
 * short busy one. */
#include "host.h"
BURNER(play)
BURNER(save)
static void *idle(void *unused)
{
    pause();
    return unused;
}
static void *autosave(void *unused)
{
    save(12);
    return unused;
}
int main(void)
{
    pthread_t thread;
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, i ? idle : autosave, NULL);
    play(16);
    usleep(2000000);
}
