format: 1
id: threads
title: Threads, processes and equal priorities
summary: What a switch costs, and why two tasks of equal priority delay each other.
minutes: 6
steps:
  - id: idea
    title: Taking over a CPU
    picture: threads.svg
    text: >-
      To switch between two threads of one process, the kernel saves one set of registers and loads
      another. Between processes it also changes the address space, after which the CPU may have to
      look its pages up again.

      There is a larger cost that is easy to overlook. Under SCHED_FIFO a task never preempts a task
      of equal priority. If two are due at once on one CPU, the whole run time of the first becomes
      the latency of the second.

  - id: switch
    title: Thread or process
    text: >-
      A low-priority task posts a semaphore, and the lab times how long it takes until the
      high-priority one runs. They are two threads, and then two processes.
    predict: How much slower is the switch between processes?
    choices:
      - Not measurably
      - "A little: less than twice"
      - Twice as slow, or more
    runs:
      - name: Threads
        test: thread-switch
        set: {policy: fifo, duration: 4s}
        place: together
      - name: Processes
        test: process-switch
        set: {policy: fifo, duration: 4s}
        place: together
    figures: [min, median, p99, max]
    outcomes:
      - when: b.median >= 2 * a.median
        answer: 3
        text: >-
          The median was {a.median} between threads and {b.median} between processes:
          {b.median/a.median} as long. Changing the address space is costly here, as it is on
          emulators and on CPUs that flush their caches or guard against speculation.
      - when: b.median > 1.05 * a.median
        answer: 2
        text: >-
          The median was {a.median} between threads and {b.median} between processes. That is the
          price of keeping the tasks' memory apart. Compare it with the maxima, {a.max} and {b.max},
          before you give that protection up.
      - answer: 1
        text: >-
          The medians were {a.median} and {b.median}, so processes cost no more here. Modern CPUs
          tag their address translations, and need not drop them on a switch.

  - id: equals
    title: Two threads with the same priority
    text: >-
      One thread at priority 80 wakes every 2 ms, and works for 500 µs. Then a second, just like it,
      joins it on the same CPU.
    predict: What does the second thread do to the 99th percentile?
    choices:
      - "Nothing: half of the CPU is still free"
      - It adds about 500 µs
    runs:
      - name: One thread
        set: {policy: fifo, threads: 1, interval: 2ms, work: 500us, duration: 4s}
        place: together
      - name: Two threads
        set: {policy: fifo, threads: 2, interval: 2ms, work: 500us, duration: 4s}
        place: together
    figures: [min, mean, p99, max]
    outcomes:
      - when: b.p99 > 450us and a.p99 < 300us
        answer: 2
        text: >-
          The 99th percentile went from {a.p99} to {b.p99}. Look at the second peak: in every cycle,
          one thread waited for the other's work. No kernel can fix that. Different priorities only
          choose which one waits. Give them different phases, or a CPU each.
      - text: >-
          The 99th percentiles were {a.p99} and {b.p99}, and the means {a.mean} and {b.mean}. This
          target's own delays are too large for the tail to show a wait of 500 µs. Look for a second
          peak in the histogram instead.
