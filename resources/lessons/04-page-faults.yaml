format: 2
id: page-faults
title: Page faults and mlockall
summary: Memory that is not there yet, and how to have it ready.
minutes: 12
steps:
  - id: idea
    title: Memory on demand
    picture: page-faults.svg
    text: |
      When a program asks for memory, the kernel only promises it. The first touch of each page
      traps into the kernel, which finds a free page and clears it. That is a minor fault, and costs
      a microsecond or more.

      A page that was swapped out, or code that was dropped from the cache, must be read from a
      disk. That is a major fault, and can cost milliseconds. Priority helps with neither.

      mlockall brings all of a process's pages in, and keeps them there.

  - id: lock
    title: The first write to a page
    text: |
      Each cycle writes to 256 pages, and the lab times that and counts the faults. In the first run
      the pages are new in every cycle, as they are after a large `malloc`. In the second, the buffer
      was allocated once, before the loop, and locked.
    code: |
      ```c
      // Before the loop: lock, allocate, and write to every page
      mlockall(MCL_CURRENT | MCL_FUTURE);
      char* buffer = malloc(SIZE);
      memset(buffer, 1, SIZE);
      ```

      ```sh
      # How much you may lock, and a program's faults so far
      ulimit -l
      ps -o min_flt,maj_flt,comm -p 1234
      ```
    predict: What will locking and prefaulting do to the typical cycle?
    choices:
      - Nothing, as there is no swapping
      - Make it somewhat quicker
      - Make it five times as quick, or more
    runs:
      - name: New pages
        test: page-fault
        set: {mlockall: off, pages: 256, interval: 20ms, duration: 2s}
        place: together
      - name: Locked and prefaulted
        test: page-fault
        set: {mlockall: on, pages: 256, interval: 20ms, duration: 2s}
        place: together
    figures: [faults, median, max]
    because: >-
      New pages take 256 faults in each cycle, and the locked buffer takes none. No swapping is
      involved.
    outcomes:
      - when: b.faults > 0.5 * a.faults
        text: >-
          The second run still took {b.faults} faults, against {a.faults}, so its memory was not
          locked. The warning says why. The usual cause is the limit RLIMIT_MEMLOCK.
      - when: a.median >= 5 * b.median
        expected: yes
        answer: 3
        text: >-
          With new pages, the loop took {a.faults} faults, and {a.median} in a typical cycle. With the
          locked buffer, it took {b.faults} faults and {b.median}: {a.median/b.median} as quick. Nothing
          was swapped. These were all minor faults, which every program takes. The gain comes from a
          buffer that is allocated and touched before the loop, and the lock keeps it in memory.
      - when: a.median >= 1.2 * b.median
        answer: 2
        text: >-
          The faults went from {a.faults} to {b.faults}, and the typical cycle from {a.median} to
          {b.median}. Faults are cheap on this target, until memory runs short.
      - text: >-
          The faults went from {a.faults} to {b.faults}, yet the typical cycles took {a.median} and
          {b.median}. Other delays were larger than the faults in these runs. Try again.

  - id: check
    title: Look at your target
    text: |
      Locking needs the right to do so. Swap and transparent huge pages make faults longer when they
      do come.
    check: [memory-lock, swap, huge-pages]

  - id: habit
    title: What mlockall does not do
    text: |
      Your program has called `mlockall(MCL_CURRENT | MCL_FUTURE)`, and calls `malloc` in its loop.
    question: Is the loop now safe from the cost of memory?
    choices:
      - "Yes: future pages are locked too"
      - "No: new pages must still be found and cleared"
    answer: 2
    because: >-
      MCL_FUTURE only moves the work into the call that maps the memory, which is still inside your
      loop. Allocate and touch all that you need, the stack included, before the loop begins.

  - id: exercise
    title: "Exercise: no faults in the loop"
    text: |
      This program allocates its buffer before the loop, as it should. Yet `control` takes page faults
      in every cycle.

      Run it as it is, and then repair it. It must still read the sensor, and do 2 ms of work every
      20 ms.
    program: memory.c
    solution: memory-solution.c
    threads: [{name: control, period: 20ms, work: 2ms}]
    duration: 3s
    hint: |
      `malloc` only reserves addresses. Call `mlockall(MCL_CURRENT | MCL_FUTURE)` first, and write to the
      whole buffer before the thread starts. Do not write zeros: the compiler may turn `malloc` and that
      `memset` into `calloc`, which touches no page.
    because: >-
      All pages are now present before the loop begins. Writing to them is enough for a short test. Only
      mlockall also keeps them there when memory runs short, so do both.
