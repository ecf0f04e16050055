format: 2
id: loads
title: Why idle results mislead
summary: The worst case needs a busy kernel, of the right kind.
minutes: 7
steps:
  - id: idea
    title: An idle CPU is the easy case
    picture: loads.svg
    text: |
      On an idle system, a waking task finds the CPU free. That measures only the wake-up from idle.

      The long delays come when the kernel is in the middle of something that it cannot interrupt:
      tearing down page tables, holding a lock, serving an interrupt. Those paths run only when some
      program asks for them.

      A test must therefore keep the kernel busy, in all the ways that the product will: processes,
      memory, storage, network, USB and graphics.

  - id: kinds
    title: Three load conditions
    text: |
      The same real-time thread is measured on an idle system, beside a load that only does
      arithmetic, and beside one that has the kernel map, copy and unmap memory. Both loads use all
      of the CPU.

      The step boots a board without PREEMPT_RT, whose time is counted in instructions. On other
      targets, sleep states or a hypervisor can cause larger delays than a few seconds of load.
    code: |
      ```c
      // The memory load: the kernel builds, copies and frees page tables
      for (;;) {
          char* memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          memset(memory, 1, SIZE);
          if (fork() == 0) {
              _exit(0);
          }
          wait(NULL);
          munmap(memory, SIZE);
      }
      ```

      ```sh
      # Similar loads with stress-ng
      stress-ng --cpu 1 --timeout 60
      stress-ng --mmap 1 --fork 1 --timeout 60
      ```
    predict: Which run will have the highest maximum?
    choices:
      - Idle
      - Arithmetic
      - Memory
    runs:
      - name: Idle
        set: {policy: fifo, duration: 1s}
        board: voluntary/counted
      - name: Arithmetic
        set: {policy: fifo, duration: 1s}
        loads: [cpu]
        board: voluntary/counted
      - name: Memory
        set: {policy: fifo, duration: 1s}
        loads: [memory]
        board: voluntary/counted
    figures: [median, p99, max]
    because: >-
      Idle and arithmetic give small maxima. The memory load gives a far larger one, since the
      kernel cannot be preempted while it works on page tables.
    outcomes:
      - when: c.max > 2 * a.max and c.max > 2 * b.max
        expected: yes
        answer: 3
        text: >-
          The maximum was {c.max} under the memory load, against {b.max} for arithmetic and {a.max}
          when idle. A program that computes can be preempted at once, but work inside the kernel often
          cannot. On real hardware, include an idle run too: waking from a deep sleep state can be
          slower than any of these.
      - text: >-
          The maxima were {a.max} when idle, {b.max} for arithmetic and {c.max} for memory. Even an idle
          board does some work in the kernel, and a short run met a part of that. Choose "Long runs".

  - id: vendor
    title: A number on a data sheet
    text: |
      A vendor writes: maximum latency 15 µs, measured for an hour at 100% CPU load.
    question: What do you ask first?
    choices:
      - What the mean was
      - What the load made the kernel do
      - "Nothing: 100% is the worst case"
    answer: 2
    because: >-
      An endless loop gives 100% and never enters the kernel. It even keeps the CPU from sleeping,
      so it can make the results better than on an idle system.
