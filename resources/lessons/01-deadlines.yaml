format: 2
id: deadlines
title: Deadlines
summary: Real-time does not mean fast. Hard and soft deadlines, and how to read a tail.
minutes: 6
steps:
  - id: idea
    title: Real-time does not mean fast
    picture: deadlines.svg
    text: |
      A real-time system gives the right answer by a given time: its deadline. Being early has no
      benefit, and being late once may be a failure.

      A deadline is hard if one miss does harm, as with an airbag or a motor's current loop. It is
      soft if a miss only lowers the quality, as with a click in a phone call.

      So a system that is quick on average can be useless, and a slower one that is never late can
      be exactly right. What matters is the worst case.

  - id: histogram
    title: Reading a histogram
    picture: histogram.svg
    text: |
      Latency is the time from when a task should run to when it does. The lab measures it thousands
      of times, and counts how often each value came.

      The peak is what usually happens. The tail to its right is what seldom happens, and the last
      bar is the maximum. Half of the samples lie below the median, and 99 in 100 below the 99th
      percentile, which tables call "99%".

      The count axis is logarithmic. On a linear one, a single late sample among a million would be
      too small to draw, and that is the one you are looking for. The lab's plots also have
      a logarithmic latency axis, and show fractions of the samples, so that runs can be compared.

  - id: average
    title: The mean and the maximum
    text: |
      A thread asks to be woken every millisecond, and notes how late it is. It does so twice: on
      the target as it is, and while a program keeps the kernel busy with memory. The deadline is 200
      µs.
    code: |
      ```c
      clock_gettime(CLOCK_MONOTONIC, &due);
      for (;;) {
          add_us(&due, 1000);
          clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
          record(now_ns() - ns_of(&due)); // the latency
      }
      ```

      ```sh
      # The same test with rt-tests, and a load like the lab's
      stress-ng --mmap 0 --timeout 10 &
      sudo cyclictest --mlockall --smp --priority 80 --interval 1000 --duration 1
      ```
    predict: Under load, how will the maximum compare with the mean?
    choices:
      - About the same
      - A few times as large
      - More than ten times as large
    practice: full/counted
    runs:
      - name: Idle
        set: {duration: 1s}
        deadline: 200us
      - name: Under load
        set: {duration: 1s}
        loads: [memory]
        deadline: 200us
    figures: [mean, p99, max, late]
    because: >-
      The mean stays small, and the maximum is ten times as large or more. So the mean cannot show
      whether a hard deadline is met.
    outcomes:
      - when: b.max > 10 * b.mean and b.mean > b.deadline
        expected: yes
        answer: 3
        text: >-
          Under load even the mean of {b.mean} was past the deadline, so this target fails a soft
          deadline too. Yet the worst wake-up was far worse: {b.max}, or {b.max/b.mean} as long.
      - when: b.max > 10 * b.mean and a.max > 2 * b.max
        expected: yes
        answer: 3
        text: >-
          Under load the mean was {b.mean}, but the worst wake-up took {b.max}: {b.max/b.mean} as
          long. On the idle target the maximum was higher still, {a.max}. An idle CPU can be slow to
          wake, and other programs make delays of their own. In both runs the mean did not predict
          the worst case.
      - when: b.max > 10 * b.mean and b.max > b.deadline
        expected: yes
        answer: 3
        text: >-
          Under load the mean was {b.mean}, but the worst wake-up took {b.max}: {b.max/b.mean} as
          long. Of {b.samples} samples, {b.late} missed the deadline. For a soft deadline, the
          fraction of misses matters. For a hard one, each is a failure, and the mean does not show them.
      - when: b.max > 10 * b.mean
        expected: yes
        answer: 3
        text: >-
          Under load the mean was {b.mean} and the maximum {b.max}: {b.max/b.mean} as long. The
          deadline was met in all {b.samples} samples, but by far less than the mean suggests.
      - when: b.mean > b.deadline
        text: >-
          Under load even the mean of {b.mean} missed the deadline, and the maximum was {b.max}. This
          target was overloaded, so a late wake-up was the rule and not a rare event. Try a practice
          board, or close other programs.
      - when: b.max > 2 * b.mean
        answer: 2
        text: >-
          Under load the maximum of {b.max} was only {b.max/b.mean} the mean of {b.mean}. Samples
          that missed the deadline: {b.late}. A tail this short is a sign of a steady system, or
          of a run too short to catch its rare delays.
      - answer: 1
        text: >-
          The maximum of {b.max} stayed close to the mean of {b.mean}: this target showed almost no
          tail. That is what a real-time kernel is built for, though a few seconds cannot prove it.

  - id: choose
    title: Which would you ship?
    text: |
      A motor's controller must answer within 200 µs, every time. You have measured two boards for a
      day each.
    question: Which board is suitable?
    choices:
      - Mean 8 µs, maximum 900 µs
      - Mean 60 µs, maximum 120 µs
      - Both, since both means are below 200 µs
    answer: 2
    because: >-
      The slower board never missed. The quicker one did, and a hard deadline allows no misses
      however good the mean is.
