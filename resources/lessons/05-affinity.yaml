format: 1
id: affinity
title: Affinity, interrupts and cpusets
summary: Giving a task a CPU of its own.
minutes: 9
steps:
  - id: idea
    title: Pinning is not enough
    picture: affinity.svg
    text: >-
      Affinity pins a task to a CPU, so that it does not migrate and lose its caches. It does not
      keep other tasks off that CPU.

      For a CPU of its own, three things must leave: other tasks, by a cpuset or isolcpus; device
      interrupts, by their own affinity; and the kernel's housekeeping.

      The exception is an interrupt that your task waits for. That one belongs on its CPU, at a
      higher priority.

  - id: apart
    title: Move the load away
    text: >-
      A real-time thread is pinned to the last CPU, and a load maps and unmaps memory. First the
      load shares that CPU. Then it runs on the others. This needs two CPUs.
    predict: The thread already has a higher priority than the load. Will moving the load help?
    choices:
      - "Yes: the tail shrinks"
      - "No: priority was enough"
    runs:
      - name: Sharing the CPU
        set: {policy: fifo, duration: 5s}
        loads: [memory]
        place: together
      - name: Load elsewhere
        set: {policy: fifo, duration: 5s}
        loads: [memory]
        place: apart
    figures: [median, p99, p999, max]
    outcomes:
      - when: a.p99 > 1.5 * b.p99
        answer: 1
        text: >-
          The 99th percentile fell from {a.p99} to {b.p99}. On a shared CPU the thread waits
          whenever the load is in a part of the kernel that cannot be preempted, and finds its
          caches cold. The maximum with the load elsewhere was {b.max}: CPUs share caches, memory
          and some of the kernel's locks.
      - when: b.p99 > 1.5 * a.p99
        answer: 2
        text: >-
          The 99th percentile rose, from {a.p99} to {b.p99}. Without the load the CPU goes idle, and
          waking it has a cost, above all in a virtual machine. The maxima were {a.max} and {b.max}.
      - answer: 2
        text: >-
          The 99th percentiles were {a.p99} and {b.p99}, and the maxima {a.max} and {b.max}. Moving
          the load made no clear difference, so this kernel ({a.kernel}) preempted the load about as
          quickly as it woke from idle.

  - id: shield
    title: Shield a CPU
    text: >-
      Now all other work leaves the CPU. The lab boots a practice board with two CPUs, and pins a
      normal thread to CPU 1 under load. Then it applies the checklist's fixes: all other tasks and
      the interrupts move off CPU 1. Your own target is left alone.
    predict: Can a shield help a thread that has no priority at all?
    choices:
      - Yes
      - No
    runs:
      - name: Only pinned
        set: {policy: other, cpus: 1, work: 300us, duration: 5s}
        loads: [scheduler]
        board: rt/two-cpus
      - name: Shielded
        set: {policy: other, cpus: 1, work: 300us, duration: 5s}
        loads: [scheduler]
        board: rt/two-cpus
        tune: [affinity, irq-affinity]
    figures: [mean, p99, max, missed]
    outcomes:
      - when: a.mean > 2 * b.mean
        answer: 1
        text: >-
          The mean fell from {a.mean} to {b.mean}, and the overruns from {a.missed} to {b.missed}.
          The load was started in the same way both times, but new programs now start on CPU 0 only.
          The maximum of {b.max} includes this computer's own delays, since the board is emulated.
      - text: >-
          The means were {a.mean} and {b.mean}, so the shield had no visible effect. The board's two
          CPUs are threads on this computer, and when that is busy they wait for it whatever the
          board does.

  - id: check
    title: Look at your target
    text: >-
      These checks say what would disturb the CPU that the lab suggests for real-time work. The
      Checklist page can try their fixes, and undo them.
    check: [affinity, irq-affinity, irqbalance]
