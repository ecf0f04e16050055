format: 1
id: kernels
title: Preemption models
summary: No preempt, preempt, PREEMPT_RT, and dual kernels.
minutes: 9
steps:
  - id: idea
    title: Where the kernel lets go
    picture: kernels.svg
    text: >-
      A task in user space can always be preempted. The models differ in what happens when it is
      inside the kernel.

      With no preemption, a system call runs until it ends or sleeps. Voluntary preemption adds
      marked places to stop at. Full preemption stops anywhere, except under a spinlock or in an
      interrupt handler.

      PREEMPT_RT turns nearly all spinlocks into sleeping locks, and handlers into threads. It has
      been part of mainline Linux since 6.12.

      A dual kernel, such as Xenomai or RTAI, puts a small real-time core under Linux. Real-time
      tasks must then keep to that core's own services and drivers.

  - id: check
    title: Look at your target
    text: >-
      Which model does your target run? Options for debugging locks are looked at too, since they
      slow every lock down.
    check: [preemption, debug-options]

  - id: three
    title: Three kernels, one load
    text: >-
      The lab boots three practice boards in turn, and runs the same test on each under a memory
      load. Their time is counted in instructions, so this computer's noise stays out.

      The first time it also downloads the kernels, unless you have loaded a board file.
    predict: How will PREEMPT_RT's maximum compare with that of full preemption?
    choices:
      - About the same
      - Up to five times lower
      - More than five times lower
    runs:
      - name: No preemption
        set: {policy: fifo, interval: 500us, duration: 3s}
        loads: [memory]
        board: none/counted
      - name: Full preemption
        set: {policy: fifo, interval: 500us, duration: 3s}
        loads: [memory]
        board: full/counted
      - name: PREEMPT_RT
        set: {policy: fifo, interval: 500us, duration: 3s}
        loads: [memory]
        board: rt/counted
    figures: [median, p99, max]
    outcomes:
      - when: b.max > 5 * c.max
        answer: 3
        text: >-
          The maxima were {a.max} without preemption, {b.max} with it, and {c.max} on PREEMPT_RT.
          Full preemption still waits while the load holds the lock on a page table, and PREEMPT_RT
          does not. The medians, {a.median}, {b.median} and {c.median}, tell far less: the gain is
          in the worst case.
      - when: b.max > 1.3 * c.max
        answer: 2
        text: >-
          The maxima were {a.max} without preemption, {b.max} with it, and {c.max} on PREEMPT_RT.
          The gap is modest because a short run meets only some of the load's longest stretches. A
          longer one usually widens it.
      - when: c.max > 1.3 * b.max
        text: >-
          The maxima were {a.max} without preemption, {b.max} with it, and {c.max} on PREEMPT_RT,
          which is the wrong way round. One rare delay decides a short run: try the long length.
      - answer: 1
        text: >-
          The maxima were {a.max} without preemption, {b.max} with it, and {c.max} on PREEMPT_RT, so
          these runs did not tell the last two apart. The long stretches under a lock are rare: try
          the long length.

  - id: dual
    title: The price of a dual kernel
    text: >-
      A control loop runs on a dual kernel's real-time core, with excellent latency. Someone adds a
      line that writes to a log file.
    question: What happens to the loop?
    choices:
      - "Nothing: the core outranks Linux"
      - It now has the latency of Linux
    answer: 2
    because: >-
      Files belong to Linux, so the task is handed over to it for that call, and waits as any Linux
      task would. PREEMPT_RT has one kernel and one set of drivers, though a write to a disk has no
      place in the loop there either.
