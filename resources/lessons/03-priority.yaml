format: 2
id: priority
title: Priority and policies
summary: "Who runs first: fixed priorities, rate-monotonic, earliest deadline."
minutes: 16
steps:
  - id: idea
    title: Who runs first
    picture: priorities.svg
    text: |
      Normal threads take turns, and the scheduler tries to be fair. Fairness is the wrong goal
      for a task with a deadline.

      Under SCHED_FIFO a thread runs as soon as it is the highest priority that is ready, and until
      it sleeps. SCHED_RR is the same, except that threads of equal priority take turns.

      SCHED_DEADLINE takes precedence over both. A thread declares how much CPU time it needs in
      each period, and the one with the earliest deadline runs.

  - id: fifo
    title: Run first with SCHED_FIFO
    text: |
      A periodic thread does 300 µs of work in each millisecond, on a CPU that it shares with sixteen
      busy processes. It runs as a normal thread, and then under SCHED_FIFO.
    code: |
      ```c
      struct sched_param param = {.sched_priority = 80};
      int error = pthread_setschedparam(pthread_self(), SCHED_FIFO, &param);
      if (error != 0) {
          fprintf(stderr, "no priority: %s\n", strerror(error));
      }
      ```

      ```sh
      sudo chrt --fifo 80 ./program
      # Each thread's policy and priority
      ps -eLo tid,cls,rtprio,comm
      ```
    predict: What will the priority do to the 99th percentile?
    choices:
      - Little or nothing
      - Cut it to a half or less
      - Cut it to a tenth or less
    runs:
      - name: Normal thread
        set: {policy: other, work: 300us, duration: 2s}
        loads: ["cpu:workers=16"]
        place: together
      - name: SCHED_FIFO 80
        set: {policy: fifo, work: 300us, duration: 2s}
        loads: ["cpu:workers=16"]
        place: together
    because: >-
      The normal thread wants more than its fair share, so it waits for milliseconds. Under
      SCHED_FIFO only the delays of the kernel and the hardware are left.
    outcomes:
      - when: a.p99 >= 10 * b.p99
        expected: yes
        answer: 3
        text: >-
          The 99th percentile fell from {a.p99} to {b.p99}, and the overruns from {a.missed} to
          {b.missed}. The normal thread wanted more than its fair share, so it had to wait for the CPU. What is
          left under SCHED_FIFO, a maximum of {b.max}, comes from the kernel and the hardware, and
          no priority removes it.
      - when: a.p99 >= 2 * b.p99
        expected: yes
        answer: 2
        text: >-
          The 99th percentile fell from {a.p99} to {b.p99}. The priority helped, but this target has
          delays of its own, up to {b.max}, that it cannot remove.
      - when: b.p99 > 2 * a.p99
        text: >-
          The 99th percentile rose, from {a.p99} to {b.p99}. A priority cannot do that, so something
          outside the scheduler's control, such as a hypervisor, disturbed the second run. Try
          again.
      - when: a.p99 > 0us and b.p99 > 0us
        answer: 1
        text: >-
          The 99th percentiles were {a.p99} and {b.p99}: the priority made little difference. Either
          the scheduler served the normal thread well, or the delays come from outside its control,
          such as from a hypervisor.
      - text: >-
          The runs have {a.samples} and {b.samples} samples, and a 99th percentile needs a hundred.
          The normal thread had {a.missed} overruns. Its maximum was {a.max}, against {b.max}
          under SCHED_FIFO.

  - id: rate-monotonic
    title: The shorter period goes first
    text: |
      Two threads share a CPU, with periods of 2 ms and 3.1 ms and 600 µs of work each. First they
      have the same priority. Then the one with the shorter period gets the higher: the
      rate-monotonic rule. Liu and Layland showed in 1973 that no other fixed order does better, and
      that it meets every deadline up to about 69% of a CPU.

      The statistics here are those of the 2 ms thread. The Runs page lists both threads together.
    code: |
      ```c
      // The shorter period gets the higher priority
      struct sched_param high = {.sched_priority = 80};
      struct sched_param low = {.sched_priority = 79};
      pthread_setschedparam(every_2ms, SCHED_FIFO, &high);
      pthread_setschedparam(every_3ms, SCHED_FIFO, &low);
      ```

      ```sh
      # Change one running thread, by its id
      sudo chrt --fifo --pid 79 1234
      ```
    predict: What happens to the 2 ms thread when it is put first?
    choices:
      - Its tail shrinks
      - "Nothing: there is CPU time to spare"
    runs:
      - name: Equal priorities
        set: {policy: fifo, threads: 2, interval: 2ms, distance: 1100us, work: 600us, duration: 2s}
        place: together
        series: thread0
      - name: Rate-monotonic
        set: {policy: fifo, threads: 2, interval: 2ms, distance: 1100us, work: 600us, duration: 2s, priority_spread: on}
        place: together
        series: thread0
    figures: [median, mean, p99, max]
    because: >-
      With equal priorities the thread sometimes waits up to 600 µs for the other. With the higher
      priority it preempts that thread.
    outcomes:
      - when: a.mean > 1.5 * b.mean
        expected: yes
        answer: 1
        text: >-
          The mean fell from {a.mean} to {b.mean}, and the 99th percentile went from {a.p99} to
          {b.p99}. With equal priorities the thread waited whenever the other had already begun its
          600 µs. Spare CPU time does not help when both want the same moment.
      - text: >-
          The means were {a.mean} and {b.mean}, with maxima of {a.max} and {b.max}. Waiting for the
          other thread adds at most 600 µs to some cycles, and on this target other delays hid that.

  - id: deadline
    title: Earliest deadline first
    text: |
      A task at SCHED_FIFO priority 99, the highest, holds every CPU for 10 ms in each 100. Our
      thread runs beside it at SCHED_FIFO 80, and then under SCHED_DEADLINE.

      Earliest deadline first can fill a CPU completely and still meet every deadline. The kernel
      refuses a task that would not fit, and throttles one that exceeds its reserved time.
    code: |
      ```c
      // struct sched_attr is in <linux/sched/types.h>
      struct sched_attr attr = {
          .size = sizeof attr,
          .sched_policy = SCHED_DEADLINE,
          .sched_runtime = 1000000, // 1 ms of CPU time
          .sched_deadline = 2000000,
          .sched_period = 2000000,  // in every 2 ms
      };
      syscall(SYS_sched_setattr, 0, &attr, 0);
      ```

      ```sh
      sudo chrt --deadline --sched-runtime 1000000 --sched-period 2000000 0 ./program
      ```
    predict: Will the SCHED_DEADLINE thread wait for priority 99?
    choices:
      - "Yes: no priority is higher than 99"
      - No
    runs:
      - name: SCHED_FIFO 80
        set: {policy: fifo, interval: 2ms, duration: 2s}
        loads: ["stall:length=10ms,period=100ms,delay=0"]
      - name: SCHED_DEADLINE
        set: {policy: deadline, interval: 2ms, runtime: 1ms, duration: 2s}
        loads: ["stall:length=10ms,period=100ms,delay=0"]
    because: >-
      SCHED_FIFO 80 waits for each stall of 10 ms. SCHED_DEADLINE is served before any fixed
      priority, and does not wait.
    outcomes:
      - when: a.p99 > 6ms and b.p99 < 4ms
        expected: yes
        answer: 2
        text: >-
          The SCHED_FIFO thread waited until each stall ended: its 99th percentile was {a.p99}, and
          it had {a.missed} overruns. The SCHED_DEADLINE thread preempted the task, with {b.p99} and
          {b.missed} overruns. Its class is served before any fixed priority.
      - text: >-
          The 99th percentiles were {a.p99} under SCHED_FIFO and {b.p99} under SCHED_DEADLINE. The
          first should be near 10 ms and the second far lower, so something else affected these
          runs. A SCHED_DEADLINE thread that exceeds its reserved time, as it may on a slow target,
          waits for its next period. Try again when the computer is quiet, or on a practice board
          with one CPU.

  - id: exercise
    title: "Exercise: get the priority"
    text: |
      This program asks for SCHED_FIFO 80, and no call reports an error. Yet `control` waits behind
      four busy processes on its CPU.

      Run it as it is, and then repair it. It must still do 2 ms of work every 20 ms.
    program: policy.c
    solution: policy-solution.c
    threads: [{name: control, period: 20ms, work: 2ms}]
    duration: 3s
    loads: ["cpu:workers=4"]
    place: together
    hint: |
      By default, a new thread inherits its creator's policy, and the one in the attributes is ignored.
      Look up `pthread_attr_setinheritsched` and `PTHREAD_EXPLICIT_SCHED`.
    because: >-
      The thread now runs under SCHED_FIFO. Without PTHREAD_EXPLICIT_SCHED, pthread_create ignores the
      policy and reports no error, so always read the policy back.
