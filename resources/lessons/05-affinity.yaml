format: 2
id: affinity
title: Affinity, interrupts and cpusets
summary: Giving a task a CPU of its own.
minutes: 16
steps:
  - id: idea
    title: Pinning is not enough
    picture: affinity.svg
    text: |
      Affinity pins a task to a CPU, so that it does not migrate and lose its caches. It does not
      keep other tasks off that CPU.

      For a CPU of its own, three things must leave: other tasks, by a cpuset or isolcpus; device
      interrupts, by their own affinity; and the kernel's housekeeping.

      The exception is an interrupt that your task waits for. That one belongs on its CPU, at a
      higher priority.

  - id: apart
    title: Move the other work away
    text: |
      A thread at priority 80 is pinned to the last CPU. Another real-time task, such as an interrupt
      thread, works for 10 ms in every 50 at priority 90. First it shares that CPU. Then it runs on
      the others.
    code: |
      ```c
      cpu_set_t cpus;
      CPU_ZERO(&cpus);
      CPU_SET(1, &cpus);
      pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus);
      ```

      ```sh
      taskset --cpu-list 1 ./program
      # Move another task, and interrupt 42, to CPU 0
      sudo taskset --pid --cpu-list 0 1234
      echo 0 | sudo tee /proc/irq/42/smp_affinity_list
      ```
    predict: The thread is pinned in both runs. Will moving the other task help?
    choices:
      - "Yes: most overruns go"
      - "No: pinning was enough"
    runs:
      - name: Sharing the CPU
        set: {policy: fifo, interval: 2ms, duration: 2s}
        loads: ["stall:priority=90,length=10ms,period=50ms,delay=0"]
        place: together
      - name: Task elsewhere
        set: {policy: fifo, interval: 2ms, duration: 2s}
        loads: ["stall:priority=90,length=10ms,period=50ms,delay=0"]
        place: apart
    figures: [missed, median, p99, max]
    because: >-
      On the shared CPU, about one period in six is an overrun. With the other task elsewhere,
      almost none is.
    outcomes:
      - when: a.missed > 3 * b.missed and a.max > 5ms
        expected: yes
        answer: 1
        text: >-
          The overruns fell from {a.missed} to {b.missed}. A pinned thread cannot move to a free CPU,
          so it waits for whatever outranks it on its own. Pinning helps only if that work is pinned
          elsewhere. The maximum was then {b.max}: CPUs still share caches, memory and some of the
          kernel's locks.
      - text: >-
          The runs had {a.missed} and {b.missed} overruns, and maxima of {a.max} and {b.max}. The second
          should have almost none, so something else delayed the thread, such as a hypervisor. Try
          again when the computer is quiet.

  - id: shield
    title: Shield a CPU
    text: |
      Now all other work leaves the CPU. The lab boots a practice board with two CPUs, and pins a
      normal thread to CPU 1 under load. Then it applies the checklist's fixes: all other tasks and
      the interrupts move off CPU 1. Your own target is left alone.
    code: |
      ```c
      // Join the shielded cpuset, and then pin as before
      FILE* group = fopen("/sys/fs/cgroup/rt/cgroup.procs", "w");
      fprintf(group, "%d\n", getpid());
      fclose(group);
      ```

      ```sh
      # As root: a cpuset partition takes CPU 1 from all other tasks
      echo +cpuset > /sys/fs/cgroup/cgroup.subtree_control
      mkdir /sys/fs/cgroup/rt
      echo 1 > /sys/fs/cgroup/rt/cpuset.cpus
      echo root > /sys/fs/cgroup/rt/cpuset.cpus.partition
      ```
    predict: Can a shield help a thread that has no priority at all?
    choices:
      - Yes
      - No
    runs:
      - name: Only pinned
        set: {policy: other, cpus: 1, work: 300us, duration: 3s}
        loads: [scheduler]
        board: rt/two-cpus
      - name: Shielded
        set: {policy: other, cpus: 1, work: 300us, duration: 3s}
        loads: [scheduler]
        board: rt/two-cpus
        tune: [affinity, irq-affinity]
    figures: [mean, p99, max, missed]
    because: >-
      The mean falls sharply, because the load can no longer run on CPU 1. The maximum stays high on
      an emulated board.
    outcomes:
      - when: a.mean > 2 * b.mean
        expected: yes
        answer: 1
        text: >-
          The mean fell from {a.mean} to {b.mean}, and the overruns from {a.missed} to {b.missed}.
          The load was started in the same way both times, but new programs now start on CPU 0 only.
          The maximum of {b.max} includes this computer's own delays, since the board is emulated.
      - text: >-
          The means were {a.mean} and {b.mean}, so the shield had no visible effect. The board's two
          CPUs are threads on this computer, and when that is busy they wait for it whatever the
          board does.

  - id: exercise
    title: "Exercise: choose the CPU"
    text: |
      This program is started on the last CPU, as a service with `CPUAffinity=` may be. A task at
      priority 99 works there too. CPU 0 is free.

      Run it as it is, and then repair it. It must still do 2 ms of work every 20 ms.
    program: pinning.c
    solution: pinning-solution.c
    threads: [{name: control, period: 20ms, work: 2ms}]
    duration: 3s
    loads: ["stall:length=40ms,period=200ms,delay=0"]
    place: together
    cpus: 2
    hint: |
      At the start of `control`, fill a `cpu_set_t` with `CPU_ZERO` and `CPU_SET`. Then pass it to
      `sched_setaffinity` for thread 0, which means the calling thread.
    because: >-
      The thread now runs on another CPU than the task that outranks it. In a product, give every
      real-time thread and interrupt a planned CPU, since affinity is inherited without notice.

  - id: check
    title: Look at your target
    text: |
      These checks say what would disturb the CPU that the lab suggests for real-time work. The
      Checklist page can try their fixes, and undo them.
    check: [affinity, irq-affinity, irqbalance]
