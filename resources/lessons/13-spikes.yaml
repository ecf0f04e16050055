format: 1
id: spikes
title: Hunt a spike
summary: From a late sample to its culprit.
minutes: 8
steps:
  - id: idea
    title: Four ways to be late
    picture: spike.svg
    text: >-
      A histogram says that a sample was late. The kernel's trace says what the CPU did meanwhile.

      Look first at the moment of the wake-up. If it came late, the timer's interrupt was held up:
      another handler was running, or interrupts were off.

      If it came on time, the task was ready and did not get the CPU. Either a task of at least its
      priority ran, or a lesser one was in a part of the kernel that cannot be preempted.

  - id: hunt
    title: Name the culprit
    text: >-
      The lab boots a board without preemption, starts one of four culprits at random, and measures
      at priority 80 with "Explain spikes" on. It keeps its own verdict back: read the lanes and any
      stack of a few spikes, and name the culprit. Each run draws anew.
    question: Who is at work?
    runs:
      - name: With a culprit
        set: {policy: fifo, interval: 499us, duration: 2s, explain_above: 500us}
        board: none/counted
    figures: [median, max, spikes]
    outcomes:
      - when: a.spikes > 0
        text: >-
          Most samples took {a.median}, and the worst took {a.max}. When was the task woken, and
          what had the CPU then?
      - text: The culprit missed every sample, whose maximum was {a.max}. Run it again.
    suspects:
      - choice: A task of higher priority
        load: "stall:kind=task,priority=90,length=3ms,period=130ms,delay=100ms"
        because: >-
          The wake-up came on time, and a task at priority 90 kept the CPU, as is its right. No
          kernel would help. Lower its priority, or give it another CPU.
      - choice: A task that cannot be preempted
        load: "stall:kind=kernel-section,length=3ms,period=130ms,delay=100ms"
        because: >-
          The wake-up came on time, yet an ordinary task kept the CPU: it was inside a driver, as
          its stack shows. A preemptible kernel ends most such waits. This driver turns preemption
          off itself, so it has to be mended.
      - choice: A slow interrupt handler
        load: "stall:kind=handler,length=3ms,period=130ms,delay=100ms"
        because: >-
          The timer's interrupt had to wait for the handler slowdev, which outranks every task. Move
          that interrupt to another CPU, or make it a thread, as the next lesson does.
      - choice: A driver that turns interrupts off
        load: "stall:kind=irqs-off,length=3ms,period=130ms,delay=100ms"
        because: >-
          The trace is silent until the timer's interrupt, and the stack shows that it came the
          moment a driver let interrupts in again. Mend the driver, or keep its callers off this CPU.

  - id: unknown
    title: When the trace is silent
    text: >-
      On another machine a spike reads: "The timer interrupt came 2 ms late, and the trace shows no
      reason". The CPU was running a program in user space, both before and after.
    question: What may you conclude?
    choices:
      - That program caused the spike
      - Something that Linux cannot see may have taken the CPU
      - The task needs a higher priority
    answer: 2
    because: >-
      Being on the CPU is no proof of guilt, and no priority hurries an interrupt. Firmware and
      hypervisors leave just such a hole. The hardware test looks for them with interrupts off.
