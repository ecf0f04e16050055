format: 2
id: evidence
title: How long to measure
summary: Rare delays, overruns, and four levels of measurement.
minutes: 9
steps:
  - id: idea
    title: What a run can prove
    picture: missed-periods.svg
    text: |
      The maximum of a run is only the worst that happened to occur. If none of N independent
      samples missed, you may say with 95% confidence that fewer than 3 in N do. At 1,000 cycles a
      second, a minute without a miss still allows three misses a minute.

      A reliable claim needs a hundred million samples or more, under load.

      Count the overruns too. A long stall gives a single sample, however many cycles it covers.

  - id: longer
    title: A brief run, and a longer one
    text: |
      The same test runs twice, once briefly and once for fifty times as long. The lab adds a cause
      of delay that comes only every few seconds, as a backup or a firmware poll comes every few hours.
    code: |
      ```c
      // Keep the maximum and the count, however long the run is
      long long latency = now_ns() - ns_of(&due);
      worst = latency > worst ? latency : worst;
      ++samples;
      ```

      ```sh
      # 100 million samples take 5.6 hours at this interval
      sudo cyclictest --mlockall --smp --priority 80 --interval 200 --loops 100000000 --histogram 400 --quiet
      ```
    predict: What will the longer run change?
    choices:
      - The median and the maximum alike
      - Mainly the maximum
      - Neither
    runs:
      - name: Brief
        set: {policy: fifo, duration: 100ms}
        loads: ["stall:length=40ms,period=3s,delay=3s"]
        place: together
      - name: Fifty times as long
        set: {policy: fifo, duration: 5s}
        loads: ["stall:length=40ms,period=3s,delay=3s"]
        place: together
    figures: [samples, median, max]
    because: >-
      The medians are alike. Only the longer run meets the added delay of 40 ms.
    outcomes:
      - when: b.max > 2 * a.max and b.median < 3 * a.median and a.median < 3 * b.median
        expected: yes
        answer: 2
        text: >-
          The median went from {a.median} to {b.median}, but the maximum grew from {a.max} to
          {b.max}. The peak is known at once. The tail needs time: even {b.samples} samples say
          nothing about a cause that comes once an hour.
      - when: b.max > 2 * a.max
        answer: 1
        text: >-
          The maximum grew from {a.max} to {b.max}, and the median went from {a.median} to
          {b.median}. A median that moves means that the conditions changed, perhaps through heat or
          another program. A brief run would have missed that too.
      - text: >-
          The maxima were {a.max} and {b.max}, so the longer run found nothing much worse. Either the
          brief run met a rare delay by chance, or the longer one was still too short. Try again, with
          the usual length or more.

  - id: missed
    title: Count the overruns
    text: |
      The timer test runs undisturbed, and then while something holds its CPU for 80 ms in each
      second: 8% of the time.
    code: |
      ```c
      // After a late cycle, count the periods that have already passed
      add_us(&due, 1000);
      while (ns_of(&due) < now_ns()) {
          add_us(&due, 1000);
          ++overruns;
      }
      ```

      ```sh
      # Compare the cycles that it counts (C:) with the 3,000 that were due
      sudo cyclictest --mlockall --priority 80 --interval 1000 --duration 3
      ```
    predict: Will the 99th percentile show the stalls?
    choices:
      - "Yes: they take 8% of the time"
      - No
    runs:
      - name: Undisturbed
        set: {policy: fifo, duration: 3s}
        place: together
      - name: With stalls
        set: {policy: fifo, duration: 3s}
        loads: ["stall:length=80ms,period=1s,delay=200ms"]
        place: together
    figures: [samples, missed, p99, max]
    because: >-
      Each stall gives one sample and about 80 overruns, so the 99th percentile does not show it.
      The maximum and the overruns do.
    outcomes:
      - when: b.max > 70ms and b.p99 < 20ms
        expected: yes
        answer: 2
        text: >-
          The 99th percentile was {b.p99}, with no sign of stalls of 80 ms. Each gave one sample,
          and the other periods gave none: there were {b.missed} overruns. Only that count and the
          maximum of {b.max} show what happened.
      - when: b.max > 70ms
        answer: 1
        text: >-
          The 99th percentile was {b.p99}, so this target had long delays beyond the injected ones.
          Even so, {b.missed} periods left no sample at all.
      - text: >-
          The maximum was only {b.max}, so no injected stall fell within the run. Try a longer one.

  - id: levels
    title: Four levels of measurement
    picture: levels.svg
    text: |
      All that you have run here is simulated: a test thread stands in for the application. That
      suits a new kernel or driver, but it cannot see a pin on the board, or your own code. Carsten
      Emde of OSADL sets out four levels.
    question: The product is finished. Which level gives the final answer about its loop?
    choices:
      - External
      - Kernel-recorded
      - Simulated
      - In the application
    answer: 4
    because: >-
      Only the loop itself sees all its delays: the wake-up, its own work, its locks and its page
      faults. Use an external device when the hardware or the firmware changes.
