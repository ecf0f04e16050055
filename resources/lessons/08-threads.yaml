format: 2
id: threads
title: Threads, processes and equal priorities
summary: What a switch costs, and why two tasks of equal priority delay each other.
minutes: 18
steps:
  - id: idea
    title: The context switch
    picture: threads.svg
    text: |
      To switch between two threads of one process, the kernel saves one set of registers and loads
      another. Between processes it also changes the address space, after which the CPU may have to
      look its pages up again.

      There is a larger cost that is easy to overlook. Under SCHED_FIFO a task never preempts a task
      of equal priority. If two are due at once on one CPU, the whole run time of the first becomes
      the latency of the second.

  - id: switch
    title: Thread or process
    text: |
      A low-priority task posts a semaphore, and the lab times how long it takes until the
      high-priority one runs. They are two threads, and then two processes.
    code: |
      ```c
      // The low-priority task
      *posted_ns = now_ns();
      sem_post(semaphore);

      // The high-priority task, on the same CPU
      sem_wait(semaphore);
      record(now_ns() - *posted_ns);
      ```

      ```sh
      # Switches between threads, and between processes
      taskset --cpu-list 1 perf bench sched pipe --threaded
      taskset --cpu-list 1 perf bench sched pipe
      ```
    predict: How much slower is the switch between processes?
    choices:
      - At most a few times as slow
      - Five times as slow, or more
    runs:
      - name: Threads
        test: thread-switch
        set: {policy: fifo, duration: 2s}
        place: together
      - name: Processes
        test: process-switch
        set: {policy: fifo, duration: 2s}
        place: together
    figures: [min, median, p99, max]
    because: >-
      A switch between processes costs the same as one between threads, or a little more. Either is
      small beside the maxima.
    outcomes:
      - when: b.median >= 5 * a.median
        answer: 2
        text: >-
          The median was {a.median} between threads and {b.median} between processes:
          {b.median/a.median} as long. Changing the address space is unusually expensive here, as it
          can be on CPUs that flush their caches or guard against speculation.
      - when: b.median > 1.2 * a.median
        expected: yes
        answer: 1
        text: >-
          The median was {a.median} between threads and {b.median} between processes. That is the
          cost of keeping the tasks' memory apart. Compare it with the maxima, {a.max} and {b.max},
          before you give that protection up.
      - when: b.median > 0.5 * a.median
        expected: yes
        answer: 1
        text: >-
          The medians were {a.median} and {b.median}, so these runs show no extra cost for processes.
          Modern CPUs tag their address translations, and need not drop them on a switch. Separate
          processes protect each other's memory, and here that is almost free.
      - text: >-
          The medians were {a.median} for threads and {b.median} for processes. Processes cannot be
          that much quicker, so the target's conditions changed between the runs. Try again.

  - id: equals
    title: Two threads with the same priority
    text: |
      One thread at priority 80 wakes every 2 ms, and works for 500 µs. Then a second, just like it,
      joins it on the same CPU.
    code: |
      ```c
      // Give the second thread another phase, so the two are never due together
      clock_gettime(CLOCK_MONOTONIC, &due);
      add_us(&due, is_second ? 1000 : 0);
      ```

      ```sh
      # Real-time threads, sorted by CPU and priority
      ps -eLo psr,rtprio,comm --sort psr,-rtprio | grep -v ' - '
      ```
    predict: What does the second thread do to the 99th percentile?
    choices:
      - "Nothing: half of the CPU is still free"
      - It adds about 500 µs
    practice: rt/counted
    runs:
      - name: One thread
        set: {policy: fifo, threads: 1, interval: 2ms, work: 500us, duration: 2s}
        place: together
      - name: Two threads
        set: {policy: fifo, threads: 2, interval: 2ms, work: 500us, duration: 2s}
        place: together
    figures: [min, mean, p99, max]
    because: >-
      A second peak appears at about 500 µs, because one thread waits for the other's work in every
      cycle.
    outcomes:
      - when: b.p99 > 450us and a.p99 < 300us
        expected: yes
        answer: 2
        text: >-
          The 99th percentile went from {a.p99} to {b.p99}. Look at the second peak: in every cycle,
          one thread waited for the other's work. No kernel can fix that. Different priorities only
          choose which one waits. Give them different phases, or a CPU each.
      - text: >-
          The 99th percentiles were {a.p99} and {b.p99}, and the means {a.mean} and {b.mean}. This
          target's own delays are too large for the tail to show a wait of 500 µs. Look for a second
          peak in the histogram instead.

  - id: exercise
    title: "Exercise: move the logging out"
    text: |
      Five times a second, `control` writes a line to a slow console, and then misses its deadline.

      Run it as it is, and then repair it. It must still do 2 ms of work every 20 ms, and every line must
      still reach `lab_log`.
    program: logging.c
    solution: logging-solution.c
    threads: [{name: control, period: 20ms, work: 2ms}]
    prints: 5
    duration: 3s
    hint: |
      Let `control` call `lab_queue_put`, which never waits. Start a normal thread with
      `lab_start(logger, 0)`. It takes the lines with `lab_queue_get`, passes them to `lab_log`, and
      sleeps for a while when the queue is empty.
    because: >-
      Only the normal thread now waits for the console. If the console cannot keep up, the queue fills
      and lines are lost, but the loop is still on time.
