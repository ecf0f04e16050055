// Helpers for the exercises. The lab compiles with its own copy, so changes here have no effect.
#pragma once

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

// Ends the program if a call has returned an error number, or -1.
static inline void lab_check(int result, const char* what) {
    if (result != 0) {
        fprintf(stderr, "%s: %s\n", what, strerror(result < 0 ? errno : result));
        exit(1);
    }
}

// Names the calling thread. The lab finds each thread by its name.
static inline void lab_name(const char* name) {
    prctl(PR_SET_NAME, name);
}

// Starts a thread under SCHED_FIFO, or a normal thread if the priority is 0.
static inline void lab_start(void* (*function)(void*), int priority) {
    pthread_t thread;
    pthread_attr_t attributes;
    struct sched_param parameters = {.sched_priority = priority};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 * 1024);
    pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attributes, priority > 0 ? SCHED_FIFO : SCHED_OTHER);
    lab_check(pthread_attr_setschedparam(&attributes, &parameters), "priority");
    lab_check(pthread_create(&thread, &attributes, function, NULL), "pthread_create");
}

static inline long long lab_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// Adds microseconds to a time.
static inline void lab_add_us(struct timespec* time, long us) {
    long long ns = time->tv_nsec + us * 1000LL;
    time->tv_sec += ns / 1000000000;
    time->tv_nsec = ns % 1000000000;
}

// Sleeps until the clock is next at a whole number of periods, plus the offset.
static inline void lab_wait(long period_us, long offset_us) {
    long long period = period_us * 1000LL;
    long long ns = ((lab_now_ns() - offset_us * 1000LL) / period + 1) * period + offset_us * 1000LL;
    struct timespec due = {ns / 1000000000, ns % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

// Computes for this long. A long step of the clock means that another task ran, and counts little.
static inline void lab_work(long us) {
    for (long long left = us * 1000LL, last = lab_now_ns(); left > 0;) {
        long long now = lab_now_ns();
        left -= now - last < 50000 ? now - last : 50000;
        last = now;
    }
}

// Never returns. Ends the program if a count has not grown for a second.
static inline void lab_watch(const atomic_uint* count, const char* what) {
    for (unsigned last = 0;; last = *count) {
        sleep(1);
        if (*count == last) {
            fprintf(stderr, "%s was not read for a second\n", what);
            exit(1);
        }
    }
}

static atomic_uint lab_sensor_reads, lab_map_reads;

// Fills a buffer, as a sensor's driver would.
static inline void lab_read_sensor(volatile char* buffer, size_t bytes) {
    for (size_t i = 0; i < bytes; i += 64) {
        buffer[i] = (char)i;
    }
    lab_sensor_reads += bytes > 0;
}

// A map that two threads share. The program ends if it is read while it is being written.
static atomic_int lab_map_is_open;

static inline void lab_write_map(long us) {
    lab_map_is_open = 1;
    lab_work(us);
    lab_map_is_open = 0;
}

static inline void lab_read_map(void) {
    ++lab_map_reads;
    if (lab_map_is_open) {
        fputs("The map was read while it was half written\n", stderr);
        exit(1);
    }
}

// A slow serial console. lab_log returns when the line has been sent, which takes 30 ms.
#define LAB_LINE 64
static int lab_lines[2], lab_sent[2];

static inline void* lab_console(void* unused) {
    lab_name("console");
    for (char line[LAB_LINE]; read(lab_lines[0], line, LAB_LINE) == LAB_LINE;) {
        usleep(30000);
        dprintf(STDOUT_FILENO, "%s\n", line);
        lab_check(write(lab_sent[1], "", 1) < 0 ? -1 : 0, "console");
    }
    return unused;
}

static inline void lab_open_log(void) {
    lab_check(pipe(lab_lines) | pipe(lab_sent), "pipe");
    lab_start(lab_console, 0);
}

static inline void lab_log(const char* text) {
    char line[LAB_LINE] = "";
    snprintf(line, LAB_LINE, "%s", text);
    lab_check(write(lab_lines[1], line, LAB_LINE) < 0 || read(lab_sent[0], line, 1) < 0 ? -1 : 0,
              "lab_log");
}

// A queue of lines from one thread to one other. Neither call ever waits: each returns 0 if the
// queue is full, or empty. The buffer of lab_queue_get must have LAB_LINE bytes.
static char lab_queue[32][LAB_LINE];
static atomic_uint lab_put_count, lab_got_count;

static inline int lab_queue_put(const char* text) {
    if (lab_put_count - lab_got_count == 32) {
        return 0;
    }
    snprintf(lab_queue[lab_put_count % 32], LAB_LINE, "%s", text);
    ++lab_put_count;
    return 1;
}

static inline int lab_queue_get(char* line) {
    if (lab_put_count == lab_got_count) {
        return 0;
    }
    memcpy(line, lab_queue[lab_got_count % 32], LAB_LINE);
    ++lab_got_count;
    return 1;
}

// Without huge pages, memory behaves in the same way on all kernels.
__attribute__((constructor)) static void lab_begin(void) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}
