format: 2
id: spikes
title: Find the cause of a spike
summary: From a late sample to its cause.
minutes: 8
steps:
  - id: idea
    title: Four ways to be late
    picture: spike.svg
    text: |
      A histogram says that a sample was late. The kernel's trace says what the CPU did meanwhile.

      Look first at the moment of the wake-up. If it came late, the timer's interrupt was delayed:
      another handler was running, or interrupts were off.

      If it came on time, the task was ready and did not get the CPU. Either a task of at least its
      priority ran, or a lower-priority one was in a part of the kernel that cannot be preempted.

  - id: hunt
    title: Name the cause
    text: |
      The lab boots a board without preemption, starts one of four causes at random, and measures
      at priority 80 with "Explain spikes" on. It hides its own explanation: read the trace and any
      stack of a few spikes, and name the cause. Each run chooses again at random.

      In the trace, the green triangle is when the task was due. The thin grey arrow that ends on
      its row is the wake-up.
    code: |
      ```c
      // Stop the kernel's trace at the first late sample
      int tracing = open("/sys/kernel/tracing/tracing_on", O_WRONLY);
      if (now_ns() - ns_of(&due) > 500000) {
          dprintf(tracing, "0");
      }
      ```

      ```sh
      # The same with cyclictest and trace-cmd
      sudo trace-cmd start -e sched -e irq -e timer
      sudo cyclictest --mlockall --priority 80 --breaktrace 500 --tracemark
      sudo trace-cmd show | tail -50
      ```
    question: What causes the spikes?
    runs:
      - name: With a hidden cause
        set: {policy: fifo, interval: 499us, duration: 2s, explain_above: 500us}
        board: none/counted
    figures: [median, max, spikes]
    outcomes:
      - when: a.spikes > 0
        expected: yes
        text: >-
          Most samples took {a.median}, and the worst took {a.max}. When was the task woken, and
          what had the CPU then?
      - text: The hidden cause delayed no sample, and the maximum was {a.max}. Run it again.
    suspects:
      - choice: A task of higher priority
        load: "stall:kind=task,priority=90,length=3ms,period=130ms,delay=100ms"
        because: >-
          The wake-up came on time, and a task at priority 90 kept the CPU, as its priority allows.
          No kernel would help. Lower its priority, or give it another CPU.
      - choice: A task that cannot be preempted
        load: "stall:kind=kernel-section,length=3ms,period=130ms,delay=100ms"
        because: >-
          The wake-up came on time, yet a normal task kept the CPU: it was inside a driver, as
          its stack shows. A preemptible kernel ends most such waits. This driver turns preemption
          off itself, so it has to be fixed.
      - choice: A slow interrupt handler
        load: "stall:kind=handler,length=3ms,period=130ms,delay=100ms"
        because: >-
          The timer's interrupt had to wait for the handler slowdev, which runs ahead of every task.
          Move that interrupt to another CPU, or make it a thread.
      - choice: A driver that turns interrupts off
        load: "stall:kind=irqs-off,length=3ms,period=130ms,delay=100ms"
        because: >-
          The trace shows nothing until the timer's interrupt, and the stack shows that it came the
          moment a driver enabled interrupts again. Fix the driver, or keep its callers off this
          CPU.

  - id: unknown
    title: When the trace shows nothing
    text: |
      On another machine a spike reads: "The timer interrupt came 2 ms late, and the trace shows no
      reason". The CPU was running a program in user space, both before and after.
    question: What may you conclude?
    choices:
      - That program caused the spike
      - Something that Linux cannot see may have taken the CPU
      - The task needs a higher priority
    answer: 2
    because: >-
      A program that was on the CPU is not always the cause, and no priority makes an interrupt come
      sooner. Firmware and hypervisors leave exactly this kind of gap. The hardware test looks for
      them with interrupts off.
