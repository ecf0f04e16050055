// A control loop. It inherits the CPU on which it is started.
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
    lab_check(mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
    lab_start(control, 80);
    pause();
}
