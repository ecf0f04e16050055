format: 1
id: page-faults
title: Page faults and mlockall
summary: Memory that is not there yet, and how to have it ready.
minutes: 5
steps:
  - id: idea
    title: Memory on demand
    picture: page-faults.svg
    text: >-
      When a program asks for memory, the kernel only promises it. The first touch of each page
      traps into the kernel, which finds a free page and clears it. That is a minor fault, and costs
      a microsecond or more.

      A page that was swapped out, or code that was dropped from the cache, must be read from a
      disk. That is a major fault, and can cost milliseconds. Priority helps with neither.

      mlockall brings all of a process's pages in, and keeps them there.

  - id: lock
    title: Fresh memory, with and without
    text: >-
      Each cycle writes to 64 pages and releases them, as malloc and free may do with a large
      buffer. The lab times the writing, and counts the faults.
    predict: What will mlockall do to the typical cycle?
    choices:
      - Nothing, as there is no swapping
      - Make it somewhat quicker
      - Make it five times as quick, or more
    runs:
      - name: Unlocked
        test: page-fault
        set: {mlockall: off, duration: 4s}
        place: together
      - name: Locked
        test: page-fault
        set: {mlockall: on, duration: 4s}
        place: together
    figures: [faults, mean, max]
    outcomes:
      - when: b.faults > 0.5 * a.faults
        text: >-
          The second run still took {b.faults} faults, against {a.faults}, so its memory was not
          locked. The warning says why. The usual cause is the limit RLIMIT_MEMLOCK.
      - when: a.mean >= 5 * b.mean
        answer: 3
        text: >-
          Unlocked, the loop took {a.faults} faults and {a.mean} a cycle. Locked, it took {b.faults}
          faults and {b.mean}: {a.mean/b.mean} as quick. Nothing was swapped. These were all minor faults,
          which every program takes.
      - when: a.mean >= 1.2 * b.mean
        answer: 2
        text: >-
          The faults went from {a.faults} to {b.faults}, and the mean cycle from {a.mean} to
          {b.mean}. Faults are cheap on this target, until memory runs short.
      - answer: 1
        text: >-
          The faults went from {a.faults} to {b.faults}, yet the mean cycles were {a.mean} and
          {b.mean}. Other delays outweighed the faults in these runs.

  - id: check
    title: Look at your target
    text: >-
      Locking needs the right to do so. Swap and transparent huge pages make faults longer when they
      do come.
    check: [memory-lock, swap, huge-pages]

  - id: habit
    title: What mlockall does not do
    text: >-
      Your program has called mlockall(MCL_CURRENT | MCL_FUTURE), and calls malloc in its loop.
    question: Is the loop now safe from the cost of memory?
    choices:
      - "Yes: future pages are locked too"
      - "No: new pages must still be found and cleared"
    answer: 2
    because: >-
      MCL_FUTURE only moves the work into the call that maps the memory, which is still inside your
      loop. Allocate and touch all that you need, the stack included, before the loop begins.
