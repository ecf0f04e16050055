format: 1
id: loads
title: Why idle results mislead
summary: The worst case needs a busy kernel, of the right kind.
minutes: 7
steps:
  - id: idea
    title: Nothing in the way
    picture: loads.svg
    text: >-
      On an idle system, a waking task finds the CPU free. That measures only the wake-up from idle.

      The long delays come when the kernel is in the middle of something that it cannot interrupt:
      tearing down page tables, holding a lock, serving an interrupt. Those paths run only when some
      program asks for them.

      A test must therefore keep the kernel busy, in all the ways that the product will: processes,
      memory, storage, network, USB and graphics.

  - id: kinds
    title: Three load conditions
    text: >-
      The same real-time thread is measured on an idle system, beside a load that only does
      arithmetic, and beside one that has the kernel map, copy and unmap memory. Both loads use all
      of the CPU.
    predict: Which run will have the highest 99th percentile?
    choices:
      - Idle
      - Arithmetic
      - Memory
    runs:
      - name: Idle
        set: {duration: 4s}
        place: together
      - name: Arithmetic
        set: {duration: 4s}
        loads: [cpu]
        place: together
      - name: Memory
        set: {duration: 4s}
        loads: [memory]
        place: together
    figures: [median, p99, p999, max]
    outcomes:
      - when: c.p99 > 1.2 * a.p99 and c.p99 > 1.2 * b.p99
        answer: 3
        text: >-
          Memory gave {c.p99}, against {b.p99} for arithmetic and {a.p99} when idle. A program that
          computes can be preempted at once, but work inside the kernel often cannot. The maximum
          was {a.max} when idle, and {c.max} under the memory load.
      - when: a.p99 > 1.2 * b.p99 and a.p99 > 1.2 * c.p99
        answer: 1
        text: >-
          The idle run was the worst, with {a.p99} against {b.p99} and {c.p99}. An idle CPU sleeps,
          and waking it took longer than interrupting either load. So idle results can mislead in
          both directions, and a full test includes an idle run.
      - when: b.p99 > 1.2 * a.p99 and b.p99 > 1.2 * c.p99
        answer: 2
        text: >-
          Arithmetic gave {b.p99}, against {a.p99} when idle and {c.p99} for memory. That is
          unusual, since computing is easy to preempt. Heat, a hypervisor or chance may be the
          cause: run it again to see whether it holds.
      - when: b.p99 > 1.2 * a.p99 and c.p99 > 1.2 * a.p99
        text: >-
          Both loads raised the 99th percentile about alike, from {a.p99} when idle to {b.p99} and
          {c.p99}. On this target, what counts is that the CPU is busy at all. The idle result
          would have misled you.
      - text: >-
          No single run stood out: {a.p99} when idle, {b.p99} for arithmetic and {c.p99} for memory.
          The percentile does not settle it, so look at the tails. The maxima were {a.max}, {b.max}
          and {c.max}.

  - id: vendor
    title: A number on a data sheet
    text: >-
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
