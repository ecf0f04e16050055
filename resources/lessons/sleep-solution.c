// A control loop that should do 2 ms of work every 20 ms.
#include "lab.h"

static void* control(void* unused) {
    lab_name("control");
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (;;) {
        lab_work(2000);
        lab_add_us(&due, 20000);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    return unused;
}

int main(void) {
    lab_check(mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
    lab_start(control, 80);
    pause();
}
