format: 1
id: clocks
title: Clock sources and timers
summary: What wakes a task on time, and two ways to lose accuracy.
minutes: 7
steps:
  - id: idea
    title: Two kinds of clock
    picture: timers.svg
    text: >-
      Linux needs one device to tell the time, the clock source, and another to interrupt it at a
      chosen moment. A good clock source, such as x86's TSC or Arm's architected timer, is read in
      nanoseconds. A poor one can take a microsecond, or count only whole ticks.

      Without high-resolution timers, a sleeping task wakes at the next tick, up to 10 ms late.

      With them there is still timer slack: the kernel may wake a normal thread up to 50 µs late,
      to save power by serving several timers at once. Real-time threads get no slack.

  - id: check
    title: Look at your target
    text: >-
      The checklist reads which clock source is in use, and whether the timers have high resolution.
      It changes nothing. The step is done when neither check fails.
    check: [clocksource, hrtimers]
    goal: pass

  - id: slack
    title: Timer slack
    text: >-
      The same timer test runs as a normal thread, and then as a real-time one. There is no load,
      so the priority has no other task to preempt. What is left of the difference is mostly slack.
    predict: With nothing else to run, what will the normal thread's median be?
    choices:
      - The same as the real-time one
      - Tens of microseconds more
    runs:
      - name: Normal thread
        set: {policy: other, duration: 4s}
        place: together
      - name: Real-time thread
        set: {policy: fifo, duration: 4s}
        place: together
    figures: [min, median, p99, max]
    outcomes:
      - when: a.median > 1.3 * b.median and a.median > 40us
        answer: 2
        text: >-
          The normal thread's median was {a.median}, against {b.median}. The whole peak has moved,
          not only the tail: that is the sign of slack, and not of competition. A program can
          shorten its slack with prctl(PR_SET_TIMERSLACK), with no priority at all.
      - when: a.median > 1.05 * b.median
        text: >-
          The normal thread's median was {a.median}, against {b.median}. The difference may be
          slack, but it is small beside this target's other delays.
      - when: b.median > 1.2 * a.median
        text: >-
          The real-time thread's median was the higher one, {b.median} against {a.median}. Slack
          cannot do that, so the target's conditions changed between the runs. Try again.
      - text: >-
          The medians were {a.median} and {b.median}, so slack did not stand out here. A timer with
          slack fires early if another one happens to be due, and a target that is slow to wake
          hides 50 µs among larger delays.

  - id: drift
    title: Sleep until, not sleep for
    text: >-
      A loop does 100 µs of work and then waits. One version sleeps until the next whole
      millisecond. The other sleeps for a millisecond. Each runs for the same time, and each cycle
      gives one sample.
    predict: Which loop completes more cycles?
    choices:
      - The one that sleeps until a time
      - The one that sleeps for a time
      - "Neither: both complete the same number"
    runs:
      - name: Sleep until
        set: {sleep: absolute, work: 100us, duration: 4s}
        place: together
      - name: Sleep for
        set: {sleep: relative, work: 100us, duration: 4s}
        place: together
    figures: [samples, missed, median, max]
    outcomes:
      - when: a.samples > 1.02 * b.samples
        answer: 1
        text: >-
          Sleeping until a time gave {a.samples} cycles, and sleeping for a time only {b.samples}.
          Each relative sleep starts after the work and the latency, so both add to every period and
          the loop drifts. Its histogram gives no sign of that. Use clock_nanosleep with
          TIMER_ABSTIME.
      - text: >-
          The loops completed {a.samples} and {b.samples} cycles. A relative sleep should lose about
          a tenth, but here the absolute loop had {a.missed} overruns of its own, which hides the
          drift. Try again on a quieter target.
