// A control loop that should do 2 ms of work every 20 ms.
#include "lab.h"

static void* control(void* unused) {
    lab_name("control");
    for (;;) {
        lab_work(2000);
        usleep(20000);
    }
    return unused;
}

int main(void) {
    lab_check(mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
    lab_start(control, 80);
    pause();
}
