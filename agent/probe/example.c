/* A control loop that times itself. Build it with: cc -O2 example.c -o probe-example
 *
 *     probe-example [SECONDS [DELAY_US]]
 *
 * It runs at 1 kHz for a minute, or for that many seconds. With a delay, every 500th cycle works
 * for that much longer. Watch it with: latlab run --test probe
 */
#include "latlab_probe.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { periodNs = 1000000, workNs = 50000, nsPerSecond = 1000000000 };

static int64_t nowNs(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * nsPerSecond + now.tv_nsec;
}

/* Stands for reading sensors, computing and setting outputs. */
static void work(int64_t ns) {
    const int64_t endNs = nowNs() + ns;
    while (nowNs() < endNs) {
    }
}

static void becomeRealTime(void) {
    const struct sched_param priority = {.sched_priority = 80};
    if (sched_setscheduler(0, SCHED_FIFO, &priority) != 0) {
        perror("probe-example: going on without a real-time priority");
    }
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0) {
        perror("probe-example: going on without locked memory");
    }
}

/* The argument as a number from 0 to `most`, or -1. */
static long argument(const char* text, long most) {
    char* end = NULL;
    const long number = strtol(text, &end, 10);
    return end == text || *end != '\0' || number < 0 || number > most ? -1 : number;
}

int main(int argc, char** argv) {
    const long seconds = argc > 1 ? argument(argv[1], 100000000) : 60;
    const long delayUs = argc > 2 ? argument(argv[2], 100000) : 0;
    if (seconds < 0 || delayUs < 0 || argc > 3) {
        fputs("usage: probe-example [SECONDS [DELAY_US]], with a delay of at most 100000\n",
              stderr);
        return 2;
    }
    becomeRealTime();

    struct latlab_probe probe;
    const int error = latlab_probe_open(&probe, "example", periodNs);
    if (error != 0) {
        fprintf(stderr, "probe-example: going on without a probe: %s\n", strerror(error));
    }
    int64_t dueNs = nowNs();
    const int64_t lastNs = dueNs + (int64_t)seconds * nsPerSecond;
    long long cycles = 0;
    while (dueNs < lastNs) {
        const struct timespec due = {.tv_sec = dueNs / nsPerSecond, .tv_nsec = dueNs % nsPerSecond};
        while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR) {
        }
        latlab_probe_begin(&probe, &due);
        work(workNs + (++cycles % 500 == 0 ? delayUs * 1000 : 0));
        latlab_probe_end(&probe);
        /* After an overrun, skip to the next period that is still to come. */
        dueNs += ((nowNs() - dueNs) / periodNs + 1) * periodNs;
    }
    latlab_probe_close(&probe);
    printf("%lld cycles\n", cycles);
    return 0;
}
