// A control loop that should run under SCHED_FIFO.
#include "lab.h"

static void* control(void* unused) {
    lab_name("control");
    for (;;) {
        lab_wait(20000, 0);
        lab_work(2000);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_attr_t attr;
    struct sched_param param = {.sched_priority = 80};

    lab_check(mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
    pthread_attr_init(&attr);
    pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attr, SCHED_FIFO);
    pthread_attr_setschedparam(&attr, &param);
    lab_check(pthread_create(&thread, &attr, control, NULL), "create");
    pause();
}
