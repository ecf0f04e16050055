/* latlab_probe.h: lets a program time its own main loop for Latency Lab. C99 or C++, Linux 3.17.
 * SPDX-License-Identifier: MIT
 *
 *     struct latlab_probe probe;
 *     latlab_probe_open(&probe, "control", period_ns);
 *     while (running) {
 *         clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
 *         latlab_probe_begin(&probe, &due);
 *         work();
 *         latlab_probe_end(&probe);
 *         advance(&due);
 *     }
 *     latlab_probe_close(&probe);
 *
 * A cycle costs two clock readings and a few stores: no lock, no allocation, and no system call
 * where the clock is read through the vDSO. The program only writes to the shared memory and the
 * lab only reads it, so the program cannot tell whether a lab is there. One thread uses a probe.
 */
#ifndef LATLAB_PROBE_H
#define LATLAB_PROBE_H

#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE) && !defined(_XOPEN_SOURCE) &&            \
    !defined(_GNU_SOURCE) && !defined(_DEFAULT_SOURCE)
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef CLOCK_MONOTONIC
#error "Include latlab_probe.h first, or compile with -D_POSIX_C_SOURCE=200809L."
#endif

#if !defined(__cplusplus) && !defined(_GNU_SOURCE) && !defined(_DEFAULT_SOURCE) &&                 \
    !defined(_BSD_SOURCE)
extern long syscall(long number, ...);
#endif

/* The cycles that are kept for the lab, which looks every 20 ms. Each takes 32 bytes. A power of
 * two from 256 to 1,048,576. */
#ifndef LATLAB_PROBE_CYCLES
#define LATLAB_PROBE_CYCLES 16384
#endif
#if LATLAB_PROBE_CYCLES < 256 || LATLAB_PROBE_CYCLES > 1048576 ||                                  \
    (LATLAB_PROBE_CYCLES & (LATLAB_PROBE_CYCLES - 1)) != 0
#error "LATLAB_PROBE_CYCLES must be a power of two from 256 to 1048576."
#endif

#ifdef __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#endif
/* NOLINTBEGIN(readability-identifier-naming, modernize-*): this is C */

/* The shared memory is a head and then a ring of cycles, alike in 32-bit and 64-bit programs. */
#define LATLAB_PROBE_PREFIX "latlab-probe:"
#define LATLAB_PROBE_MAGIC 0x4c4c5031U
#define LATLAB_PROBE_NOT_DUE (-1)

struct latlab_probe_head {
    uint32_t magic; /* It names the layout too. */
    uint32_t cycles;
    int64_t period_ns;
    int32_t thread;
    uint32_t closed;
    uint32_t step; /* Twice the cycles that have ended, and one more inside a cycle. */
    uint32_t unused[9];
};

struct latlab_probe_cycle {
    int64_t due_ns;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t unused;
};

/* Its members are private. One that is all zeros is closed. */
struct latlab_probe {
    struct latlab_probe_head* head;
    struct latlab_probe_cycle* ring;
    uint32_t mask;
    uint32_t step;
    int file;
};

static inline int64_t latlab_probe_ns_(const struct timespec* time) {
    return (int64_t)time->tv_sec * 1000000000 + time->tv_nsec;
}

static inline int64_t latlab_probe_now_(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return latlab_probe_ns_(&now);
}

static inline size_t latlab_probe_bytes_(uint32_t cycles) {
    return sizeof(struct latlab_probe_head) + cycles * sizeof(struct latlab_probe_cycle);
}

static inline void latlab_probe_publish_(struct latlab_probe* probe, uint32_t step) {
    probe->step = step;
    __atomic_store_n(&probe->head->step, step, __ATOMIC_RELEASE);
}

/* Call it before the loop, on the loop's thread, once that has its priority. The name has 1 to 31
 * bytes and no comma. The period is zero for a loop that has none, or that may pause.
 * Returns zero or an errno value. After a failure the other calls do nothing. */
static inline int latlab_probe_open(struct latlab_probe* probe, const char* name,
                                    int64_t period_ns) {
    /* The kernel's numbers, which the C library names only under _GNU_SOURCE. */
    enum { close_on_exec = 1, allow_sealing = 2, add_seals = 1033, seal_size = 1 | 2 | 4 };
    const size_t bytes = latlab_probe_bytes_(LATLAB_PROBE_CYCLES);
    const size_t length = name != NULL ? strlen(name) : 0;
    char label[sizeof LATLAB_PROBE_PREFIX + 31] = LATLAB_PROBE_PREFIX;
    void* memory = MAP_FAILED;
    int error = 0;

    memset(probe, 0, sizeof *probe);
    if (length == 0 || length > 31 || strchr(name, ',') != NULL || period_ns < 0) {
        return EINVAL;
    }
    memcpy(label + sizeof LATLAB_PROBE_PREFIX - 1, name, length + 1);
    /* A file without a path leaves nothing behind, and nobody can shrink a sealed one. */
    probe->file = (int)syscall(SYS_memfd_create, label, close_on_exec | allow_sealing);
    if (probe->file < 0) {
        return errno;
    }
    if (ftruncate(probe->file, (off_t)bytes) == 0 &&
        fcntl(probe->file, add_seals, seal_size) == 0) {
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, probe->file, 0);
    }
    if (memory == MAP_FAILED) {
        error = errno;
        close(probe->file);
        return error;
    }
    memset(memory, 0, bytes); /* so that no cycle takes a page fault */
    probe->head = (struct latlab_probe_head*)memory;
    probe->ring = (struct latlab_probe_cycle*)(void*)(probe->head + 1);
    probe->mask = LATLAB_PROBE_CYCLES - 1;
    probe->head->cycles = LATLAB_PROBE_CYCLES;
    probe->head->period_ns = period_ns;
    probe->head->thread = (int32_t)syscall(SYS_gettid);
    __atomic_store_n(&probe->head->magic, LATLAB_PROBE_MAGIC, __ATOMIC_RELEASE);
    return 0;
}

/* Call it first thing in a cycle, with the time at which that was due on CLOCK_MONOTONIC. With
 * LATLAB_PROBE_NOT_DUE, only the work is timed. */
static inline void latlab_probe_begin_ns(struct latlab_probe* probe, int64_t due_ns) {
    if (probe->head != NULL) {
        volatile struct latlab_probe_cycle* cycle = &probe->ring[(probe->step >> 1) & probe->mask];
        __atomic_thread_fence(__ATOMIC_RELEASE); /* the last step is seen before its slot's reuse */
        cycle->begin_ns = latlab_probe_now_();
        cycle->due_ns = due_ns;
        latlab_probe_publish_(probe, probe->step | 1U);
    }
}

/* The same, with NULL for a cycle that has no due time. */
static inline void latlab_probe_begin(struct latlab_probe* probe, const struct timespec* due) {
    latlab_probe_begin_ns(probe, due != NULL ? latlab_probe_ns_(due) : LATLAB_PROBE_NOT_DUE);
}

/* Call it when the cycle's work is done. Without a begin before it, it does nothing. */
static inline void latlab_probe_end(struct latlab_probe* probe) {
    if (probe->head != NULL && (probe->step & 1U) != 0) {
        volatile struct latlab_probe_cycle* cycle = &probe->ring[(probe->step >> 1) & probe->mask];
        cycle->end_ns = latlab_probe_now_();
        latlab_probe_publish_(probe, probe->step + 1);
    }
}

/* Tells the lab that the loop has ended on purpose. It may be called twice. */
static inline void latlab_probe_close(struct latlab_probe* probe) {
    if (probe->head != NULL) {
        __atomic_store_n(&probe->head->closed, 1, __ATOMIC_RELEASE);
        munmap(probe->head, latlab_probe_bytes_(probe->mask + 1));
        close(probe->file);
        memset(probe, 0, sizeof *probe);
    }
}

/* NOLINTEND(readability-identifier-naming, modernize-*) */
#ifdef __cplusplus
#pragma GCC diagnostic pop
#endif

#endif
