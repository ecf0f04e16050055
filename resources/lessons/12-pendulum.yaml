format: 2
id: pendulum
title: "The pendulum: make it stand"
summary: Put it all together, and keep a pole up under load.
minutes: 8
steps:
  - id: idea
    title: A deadline that you can see
    picture: pendulum.svg
    text: |
      A controller reads the angle of a pole, and drives the cart under it. The pole is simulated,
      but by the time that really passes: while the controller is late, the motor keeps its last
      command.

      The deadline comes from physics. The pole's angle grows by a factor of e in about 60 ms for
      this 50 mm pole, and beyond some angle the motor is too weak to catch it. The lab works out
      the longest single stall that a balanced pole always survives.

  - id: fall
    title: Watch it fall
    text: |
      The controller is a normal thread. It runs alone, and then on a CPU crowded with busy
      processes.
    code: |
      ```c
      for (;;) {
          add_us(&due, 4000);
          clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
          // Until this line runs again, the motor keeps its command
          set_motor(4 * (read_angle() + read_rate()));
      }
      ```

      ```sh
      # A controller and its load on one CPU
      taskset --cpu-list 1 stress-ng --cpu 16 --timeout 10 &
      taskset --cpu-list 1 ./controller
      ```
    predict: It stands when alone. Will it stand under load?
    choices:
      - "Yes: it needs only a third of the CPU"
      - No
    practice: rt/two-cpus
    runs:
      - name: Alone
        test: pendulum
        set: {policy: other, mlockall: off, duration: 3s}
        place: together
      - name: Under load
        test: pendulum
        set: {policy: other, mlockall: off, duration: 4s}
        loads: ["cpu:workers=16"]
        place: together
    figures: [falls, max, limit, missed]
    because: >-
      The pole stands when alone, and falls under load. The code is correct both times, and only
      runs too late.
    outcomes:
      - when: b.falls > 0 and b.max <= b.limit
        expected: yes
        answer: 2
        text: >-
          Falls: {a.falls} alone, and {b.falls} under load. No stall was above {b.max}, and the pole
          survives one of {b.limit}. But they came one after another, before it had recovered.
      - when: b.falls > 0 and a.falls == 0
        expected: yes
        answer: 2
        text: >-
          Falls: none alone, and {b.falls} under load. The pole survives a stall of {b.limit}, and
          the controller was up to {b.max} late. Its code was correct both times. It only ran too
          late.
      - when: b.falls > 0
        expected: yes
        answer: 2
        text: >-
          Falls: {a.falls} alone, and {b.falls} under load. Even without our load, this target
          stalled the controller for up to {a.max}. The pole's limit is {a.limit}.
      - when: b.max > b.limit
        answer: 1
        text: >-
          It stayed up, by chance. The controller was up to {b.max} late, and only {b.limit} is safe
          at every moment. A longer run will probably make it fall.
      - answer: 1
        text: >-
          It stayed up: the controller was at most {b.max} late, within the {b.limit} that the pole
          survives. The scheduler ran it in time here, but a normal thread has no guarantee of that.

  - id: stand
    title: Make it stand
    text: |
      The load stays, and the settings are yours. The step is done when the controller cannot be
      delayed by the load, the pole does not fall, and no stall exceeds its limit.

      Afterwards, the Pendulum page has a scene for each of these settings.
    code: |
      ```c
      struct sched_param param = {.sched_priority = 80};
      cpu_set_t cpus;
      CPU_ZERO(&cpus);
      CPU_SET(1, &cpus);
      sched_setscheduler(0, SCHED_FIFO, &param); // Policy
      mlockall(MCL_CURRENT | MCL_FUTURE);        // mlockall
      sched_setaffinity(0, sizeof cpus, &cpus);  // Pin to a CPU
      ```

      ```sh
      # Only the program itself can lock its memory
      sudo chrt --fifo 80 taskset --cpu-list 1 ./controller
      ```
    runs:
      - name: Untuned
        test: pendulum
        set: {policy: other, mlockall: off, pinned: off, duration: 4s}
        loads: ["cpu:workers=16"]
        place: together
      - name: Your settings
        test: pendulum
        set: {policy: other, mlockall: off, pinned: off, duration: 4s}
        loads: ["cpu:workers=16"]
        place: together
        choose: [policy, mlockall, pinned]
    figures: [falls, max, limit, missed]
    because: >-
      Choose the policy fifo. Locking and pinning alone do not keep the load off the CPU.
    outcomes:
      - when: b.priority == 0
        text: >-
          Not yet. Falls: {b.falls}, with stalls of up to {b.max} against a limit of {b.limit}. The
          controller is still a normal thread, so nothing guarantees that the pole stays up. Which setting lets
          it preempt the load?
      - when: b.falls == 0 and b.max <= b.limit
        expected: yes
        text: >-
          It stands. Your controller was at most {b.max} late, and the pole allows {b.limit}. The
          untuned one was up to {a.max} late. The policy keeps the load out of the way. Locking and
          pinning guard against rarer delays, which a run of seconds seldom meets.
      - when: b.falls == 0
        text: >-
          It stayed up, but not safely: one stall of {b.max} exceeded the limit of {b.limit}. The
          controller has a higher priority than the load, so that delay came from the kernel, the
          firmware or a hypervisor. Try again, or on another target.
      - text: >-
          Your policy is right, yet there were falls: {b.falls}, with stalls of up to {b.max}
          against a limit of {b.limit}. Those came from the kernel, the firmware or a hypervisor.
          Try again, or on another target.
    goal: b.priority > 0 and b.falls == 0 and b.max <= b.limit
