// A control loop that logs every tenth cycle.
#include "lab.h"

static void* control(void* unused) {
    char line[LAB_LINE];
    lab_name("control");
    for (int cycle = 0;; ++cycle) {
        lab_wait(20000, 0);
        lab_work(2000);
        if (cycle % 10 == 0) {
            snprintf(line, sizeof line, "cycle %d", cycle);
            lab_queue_put(line);
        }
    }
    return unused;
}

static void* logger(void* unused) {
    char text[LAB_LINE];
    lab_name("logger");
    for (;;) {
        while (lab_queue_get(text)) {
            lab_log(text);
        }
        usleep(100000);
    }
    return unused;
}

int main(void) {
    lab_check(mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
    lab_open_log();
    lab_start(logger, 0);
    lab_start(control, 80);
    pause();
}
