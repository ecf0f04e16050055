// A control loop that keeps its last 256 sensor frames.
#include "lab.h"

#define FRAME (64 * 1024)
#define FRAMES 256

static char* history;

static void* control(void* unused) {
    lab_name("control");
    for (int i = 0;; i = (i + 1) % FRAMES) {
        lab_wait(20000, 0);
        lab_read_sensor(history + i * FRAME, FRAME);
        lab_work(2000);
    }
    return unused;
}

int main(void) {
    lab_check(mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
    history = malloc(FRAMES * FRAME);
    memset(history, 1, FRAMES * FRAME); // prefault
    lab_start(control, 80);
    lab_watch(&lab_sensor_reads, "The sensor");
}
