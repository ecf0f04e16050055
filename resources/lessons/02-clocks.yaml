format: 2
id: clocks
title: Clock sources and timers
summary: What wakes a task on time, and two ways to lose accuracy.
minutes: 15
steps:
  - id: idea
    title: Two kinds of clock
    picture: timers.svg
    text: |
      Linux needs one device to tell the time, the clock source, and another to interrupt it at a
      chosen moment. A good clock source, such as x86's TSC or Arm's architected timer, is read in
      nanoseconds. A poor one can take a microsecond, or count only whole ticks.

      Without high-resolution timers, a sleeping task wakes at the next tick, up to 10 ms late.

      With them there is still timer slack: the kernel may wake a normal thread up to 50 µs late,
      to save power by serving several timers at once. Real-time threads get no slack.

  - id: check
    title: Look at your target
    text: |
      The checklist reads which clock source is in use, and whether the timers have high resolution.
      It changes nothing. If one fails, the Checklist page has the fix.
    check: [clocksource, hrtimers]

  - id: slack
    title: Timer slack
    text: |
      The same timer test runs as a normal thread, and then as a real-time one. There is no load,
      so the priority has no other task to preempt. What is left of the difference is the slack.
    code: |
      ```c
      // A normal thread may be woken 50 µs late. This allows only 1 ns.
      prctl(PR_SET_TIMERSLACK, 1);
      ```

      ```sh
      # A shell's slack, in nanoseconds
      cat /proc/self/timerslack_ns
      cat /sys/devices/system/clocksource/clocksource0/current_clocksource
      ```
    predict: With nothing else to run, what will the normal thread's median be?
    choices:
      - The same as the real-time one
      - Tens of microseconds more
    practice: rt/counted
    runs:
      - name: Normal thread
        set: {policy: other, duration: 2s}
        place: together
      - name: Real-time thread
        set: {policy: fifo, duration: 2s}
        place: together
    figures: [min, median, p99, max]
    because: >-
      The normal thread's whole peak lies about 50 µs later, which is its timer slack. The maxima
      are single events, and may be in either order.
    outcomes:
      - when: a.median > 1.3 * b.median and a.median > 40us
        expected: yes
        answer: 2
        text: >-
          The normal thread's median was {a.median}, against {b.median}. The whole peak has moved,
          and not only the tail. That shows slack, and not competition for the CPU. A program can
          shorten its slack with prctl(PR_SET_TIMERSLACK), without any priority. The maxima
          are single rare events, which do not depend on the slack.
      - when: b.median > 1.2 * a.median
        text: >-
          The real-time thread had the higher median, {b.median} against {a.median}. Slack cannot
          cause that, so the target's conditions changed between the runs. Try again.
      - text: >-
          The medians were {a.median} and {b.median}, so these runs do not show the slack. A target
          that is slow to wake hides 50 µs among larger delays. Try a practice board.

  - id: drift
    title: Sleep until, not sleep for
    text: |
      A loop does 2 ms of work and then waits. One version sleeps until the next multiple of 10 ms.
      The other sleeps for 10 ms. Each runs for the same time, and each cycle gives one sample.
    code: |
      ```c
      // Sleep until: the next due time does not depend on this cycle
      add_us(&due, 10000);
      clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);

      // Sleep for: the work and the latency add to every period
      usleep(10000);
      ```

      ```sh
      # See which kind of sleep a program uses
      strace -f -e trace=clock_nanosleep ./program
      ```
    predict: Which loop completes more cycles?
    choices:
      - The one that sleeps until a time
      - The one that sleeps for a time
      - "Neither: both complete the same number"
    runs:
      - name: Sleep until
        set: {sleep: absolute, interval: 10ms, work: 2ms, duration: 2s}
        place: together
      - name: Sleep for
        set: {sleep: relative, interval: 10ms, work: 2ms, duration: 2s}
        place: together
    figures: [samples, missed, median, max]
    because: >-
      The absolute loop does about 200 cycles, and the relative one about a sixth fewer. Their
      histograms look alike.
    outcomes:
      - when: a.samples > 1.08 * b.samples
        expected: yes
        answer: 1
        text: >-
          Sleeping until a time gave {a.samples} cycles, and sleeping for a time only {b.samples}.
          Each relative sleep starts after the work and the latency, so both add to every period and
          the loop drifts. Its histogram does not show that. Use clock_nanosleep with
          TIMER_ABSTIME.
      - text: >-
          The loops completed {a.samples} and {b.samples} cycles. A relative sleep should lose about
          a sixth, but here the absolute loop had {a.missed} overruns of its own, which hides the
          drift. Try again on a quieter target.

  - id: exercise
    title: "Exercise: stop the drift"
    text: |
      The thread `control` should do its work 50 times a second, but it falls further behind in every
      cycle.

      Run the program as it is, to see the fault. Then repair it. It must still do 2 ms of work in
      each cycle. The tab `lab.h` shows the helper functions.
    program: sleep.c
    solution: sleep-solution.c
    threads: [{name: control, period: 20ms, work: 2ms}]
    duration: 4s
    hint: |
      Keep the next due time in a `struct timespec`. Read `CLOCK_MONOTONIC` into it once, before the
      loop. In each cycle, add the period with `lab_add_us`, and sleep until that time:

      ```c
      clock_nanosleep(CLOCK_MONOTONIC,
          TIMER_ABSTIME, &due, NULL);
      ```
    because: >-
      The loop now has a period of exactly 20 ms. A late cycle shortens the next sleep, so delays no
      longer add up.
