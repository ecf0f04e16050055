format: 2
id: slow-handler
title: A slow interrupt handler
summary: Bastoni's experiment with threaded interrupts.
minutes: 8
steps:
  - id: idea
    title: A handler runs ahead of every task
    picture: handler.svg
    text: |
      On a non-RT kernel an interrupt's handler runs at once, ahead of any priority. Bastoni (Rome
      Tor Vergata) showed what that costs: with a slow keyboard handler, a task with a period of
      15.6 ms saw periods from 7.3 to 19.9 ms.

      PREEMPT_RT runs each handler in a thread, at priority 50. The handler is as slow as before,
      but now it has a priority, and you can change that priority.

  - id: experiment
    title: The same handler, three times
    text: |
      A task runs 64 times a second at priority 40, and a handler takes 4 ms in every 23. First the
      kernel is a non-RT one. Then it is PREEMPT_RT, with the handler's thread at 50, and finally at
      30. Each sample is the measured period minus the nominal period.
    code: |
      ```c
      // Each sample is the measured period minus the nominal one
      for (long long last = now_ns();;) {
          add_us(&due, 15625);
          clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
          long long now = now_ns();
          record(now - last - 15625000);
          last = now;
      }
      ```

      ```sh
      # List the interrupt threads, and lower one of them
      ps -eo pid,rtprio,comm | grep irq/
      sudo chrt --fifo --pid 30 1234
      ```
    predict: When will the periods be steady?
    choices:
      - As soon as the kernel is PREEMPT_RT
      - Only with the handler's thread below the task
      - Never, since the handler is as slow as before
    runs:
      - name: Non-RT kernel
        test: jitter
        set: {policy: fifo, priority: 40, duration: 2s}
        loads: ["stall:kind=handler,length=4ms,period=23ms,delay=10ms"]
        board: full/counted
      - name: RT, thread at 50
        test: jitter
        set: {policy: fifo, priority: 40, duration: 2s}
        loads: ["stall:kind=handler,length=4ms,period=23ms,delay=10ms"]
        board: rt/counted
      - name: RT, thread at 30
        test: jitter
        set: {policy: fifo, priority: 40, duration: 2s}
        loads: ["stall:kind=handler,length=4ms,period=23ms,delay=10ms,priority=30"]
        board: rt/counted
    figures: [min, max, deviation]
    because: >-
      PREEMPT_RT alone changes little, because the handler's thread at 50 still outranks the task at
      40. With that thread at 30, the periods are steady.
    outcomes:
      - when: b.max > 1ms and b.max > 10 * c.max
        expected: yes
        answer: 2
        text: >-
          Periods were up to {a.max} too long on the non-RT kernel, and still {b.max} under
          PREEMPT_RT, where the handler's thread had a higher priority than the task. With that
          thread below the task, the maximum was {c.max}. PREEMPT_RT alone is not enough: you
          must also set the thread's priority.
      - when: c.max > 1ms
        answer: 3
        text: >-
          Periods were up to {a.max}, {b.max} and {c.max} too long, so the priority did not help
          this time. Measure with "Explain spikes" to see what else delayed the task.
      - text: >-
          Periods were up to {a.max}, {b.max} and {c.max} too long. The handler rarely ran when the
          task was due this time; try longer runs.

  - id: cost
    title: Who waits now?
    text: |
      You have put the thread of a network card's interrupt below your control task. That task then
      computes for 3 ms.
    question: What happens to a packet that arrives meanwhile?
    choices:
      - It is handled at once, as before
      - It waits for up to 3 ms
      - It is always lost
    answer: 2
    because: >-
      The wait has moved from the task to the device. So put the interrupts that your task depends
      on above it, and all others below.
