// Three threads on one CPU. Two of them share a map.
#include "lab.h"

static pthread_mutex_t lock;

static void* control(void* unused) { // priority 80
    lab_name("control");
    for (;;) {
        lab_wait(20000, 5000);
        pthread_mutex_lock(&lock);
        lab_read_map();
        pthread_mutex_unlock(&lock);
        lab_work(1000);
    }
    return unused;
}

static void* vision(void* unused) { // priority 50
    lab_name("vision");
    for (;;) {
        lab_wait(200000, 1500);
        lab_work(40000);
    }
    return unused;
}

static void* mapper(void* unused) { // priority 10
    lab_name("mapper");
    for (;;) {
        lab_wait(200000, 0);
        pthread_mutex_lock(&lock);
        lab_write_map(3000);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    lab_check(mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
    pthread_mutexattr_t attr;
    pthread_mutexattr_init(&attr);
    pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&lock, &attr);
    lab_start(control, 80);
    lab_start(vision, 50);
    lab_start(mapper, 10);
    lab_watch(&lab_map_reads, "The map");
}
