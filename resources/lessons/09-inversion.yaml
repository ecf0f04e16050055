format: 2
id: inversion
title: Priority inversion
summary: How a medium-priority task delays a high-priority one, and two solutions.
minutes: 14
steps:
  - id: idea
    title: Delayed by an unrelated task
    picture: inversion.svg
    text: |
      A high-priority task needs a mutex that a low one holds. It must wait, but only briefly,
      unless a middle task preempts the holder. Then the high task waits for as long as the middle
      one runs. This is what kept resetting Mars Pathfinder in 1997.

      With priority inheritance, the holder runs at its waiter's priority until it unlocks. With a
      ceiling, it takes a fixed high priority as soon as it locks.

      A pthread mutex does neither unless you ask.

  - id: mutexes
    title: Three mutexes
    text: |
      The low task holds the mutex for 200 µs. The middle one computes for 3 ms, and never touches
      it. The lab times how long the high task waits.
    code: |
      ```c
      pthread_mutex_t lock;
      pthread_mutexattr_t attr;
      pthread_mutexattr_init(&attr);
      // Or PTHREAD_PRIO_PROTECT, with pthread_mutexattr_setprioceiling
      pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
      pthread_mutex_init(&lock, &attr);
      ```

      ```sh
      # A mutex with inheritance waits in FUTEX_LOCK_PI, a plain one in FUTEX_WAIT
      strace -f -e trace=futex ./program
      ```
    predict: With a plain mutex, how long does the high task wait?
    choices:
      - About 200 µs
      - About 3.2 ms
    runs:
      - name: Plain
        test: inversion
        set: {mutex: plain, duration: 2s}
        place: together
      - name: Inheritance
        test: inversion
        set: {mutex: inherit, duration: 2s}
        place: together
      - name: Ceiling
        test: inversion
        set: {mutex: ceiling, duration: 2s}
        place: together
    figures: [min, mean, max]
    because: >-
      The plain mutex takes about 3.2 ms every time. With inheritance or a ceiling, the wait is
      about the hold of 200 µs.
    outcomes:
      - when: a.min > 3ms and b.mean < 1.5ms and c.mean < 1.5ms
        expected: yes
        answer: 2
        text: >-
          With a plain mutex the mean wait was {a.mean}: the hold, and all of the middle task's
          work. Inheritance cut it to {b.mean} and the ceiling to {c.mean}. Both leave the hold
          itself, so keep critical sections short.
      - when: a.min > 3ms
        expected: yes
        answer: 2
        text: >-
          With a plain mutex the wait was never below {a.min}, which is the inversion. Inheritance
          gave a mean of {b.mean} and the ceiling {c.mean}. That is well above the hold, so this
          target added large delays of its own.
      - text: >-
          The mean waits were {a.mean}, {b.mean} and {c.mean}. The plain mutex should take over 3 ms
          every time, and once took {a.min}, so the three tasks did not run in the planned order.

  - id: exercise
    title: "Exercise: end the inversion"
    text: |
      `control` has the highest priority, and `mapper` holds the mutex for only 3 ms. Yet `control`
      sometimes waits for about 40 ms.

      Run it as it is, and then repair it. All three threads must keep their work, and the map must stay
      protected.
    program: mutex.c
    solution: mutex-solution.c
    threads:
      - {name: control, period: 20ms, work: 1ms}
      - {name: vision, period: 200ms, work: 40ms}
      - {name: mapper, period: 200ms, work: 3ms}
    duration: 4s
    place: together
    hint: |
      Pass attributes to `pthread_mutex_init`. Make them with `pthread_mutexattr_init`, and choose
      `PTHREAD_PRIO_INHERIT` with `pthread_mutexattr_setprotocol`.
    because: >-
      The thread vision can no longer delay control through the mutex. With inheritance, control waits at
      most for the rest of the 3 ms for which mapper holds it.

  - id: semaphore
    title: A lock without an owner
    text: |
      A colleague guards shared data with a semaphore, taking it before and posting it after.
    question: Can priority inheritance protect that?
    choices:
      - Yes, on PREEMPT_RT
      - "No: a semaphore has no owner to boost"
    answer: 2
    because: >-
      The kernel cannot know which thread will post a semaphore. Use a mutex, and give it
      PTHREAD_PRIO_INHERIT with pthread_mutexattr_setprotocol.
