format: 2
id: firmware
title: Firmware and hardware
summary: Delays that no kernel can prevent.
minutes: 7
steps:
  - id: idea
    title: Below the kernel
    picture: firmware.svg
    text: |
      Some delays are not caused by Linux. On x86, a system management interrupt stops every CPU and
      runs firmware, for a fan, a memory error or a USB keyboard. A hypervisor takes a virtual CPU
      away in much the same manner.

      The hardware adds its own: waking from deep idle states, changing frequency, and throttling
      when hot.

      The kernel sees nothing of the firmware's pauses, or of a hypervisor's. They can only be found
      as a gap between two readings of the clock.

  - id: check
    title: Look at your target
    text: |
      These checks look for firmware interrupts, deep idle states and a hypervisor. The result may
      be "unknown", because many machines do not report these.
    check: [smi, idle-states, virtualization]

  - id: noise
    title: Hardware latency on your target
    text: |
      A normal thread reads the clock in a tight loop. Each gap above 3 µs is a sample. It runs on
      an idle system, and then while another process causes a storm of timer interrupts on the same
      CPU.
    code: |
      ```c
      for (long long last = now_ns();;) {
          long long now = now_ns();
          if (now - last > 3000) {
              record(now - last); // something else had the CPU
          }
          last = now;
      }
      ```

      ```sh
      # The same loop in the kernel, which also counts the interrupts
      sudo rtla osnoise top --cpus 1 --duration 10s
      ```
    predict: Is every gap that this loop finds the fault of the firmware?
    choices:
      - "Yes: the thread never sleeps"
      - "No: Linux makes gaps too"
    practice: rt/counted
    runs:
      - name: Idle
        test: noise
        set: {policy: other, threshold: 3us, duration: 2s}
        place: together
      - name: Interrupt storm
        test: noise
        set: {policy: other, threshold: 3us, duration: 2s}
        loads: [interrupts]
        place: together
    figures: [samples, median, max]
    because: >-
      The storm adds many gaps, though the firmware is the same. So this loop gives only an upper
      limit on the firmware's delays.
    outcomes:
      - when: b.samples > 1.3 * a.samples
        expected: yes
        answer: 2
        text: >-
          The loop took {a.samples} samples when idle and {b.samples} in the storm, though the
          firmware was the same. Interrupts and other tasks make gaps as well, so its gaps are only
          an upper limit on the firmware's: here {a.max} when idle.
      - text: >-
          The loop took {a.samples} samples when idle and {b.samples} in the storm, of up to {a.max}
          and {b.max}, so the storm did not stand out. These gaps still mix the work of Linux with
          that of the firmware or a hypervisor. The next step tells them apart.

  - id: hwlat
    title: With interrupts off
    text: |
      The kernel's hwlat tracer runs the same loop with interrupts off, so that Linux cannot be the
      cause. The lab tries it on two practice boards. One runs in real time, and this computer can
      take its CPUs away, as firmware would. The other's time is counted in instructions, and stands
      still whenever it does not run.
    code: |
      ```c
      // In the kernel: nothing of Linux can run during this loop
      local_irq_disable();
      for (long long last = now_ns(), end = last + width; last < end;) {
          long long now = now_ns();
          worst = now - last > worst ? now - last : worst;
          last = now;
      }
      local_irq_enable();
      ```

      ```sh
      sudo hwlatdetect --duration 60 --threshold 10
      ```
    predict: Which board will show gaps above 10 µs?
    choices:
      - "Neither: interrupts are off"
      - Only the one that runs in real time
      - Both
    runs:
      - name: In real time
        test: hardware
        set: {duration: 4s}
        board: rt/two-cpus
      - name: Counted time
        test: hardware
        set: {duration: 1s, width: 10ms}
        board: rt/counted
    figures: [samples, mean, max]
    because: >-
      The board that runs in real time has gaps, because the host takes its CPUs away. The counted
      board has none.
    outcomes:
      - when: a.samples > 0 and b.samples == 0
        expected: yes
        answer: 2
        text: >-
          The first board had gaps of up to {a.max}, in {a.samples} of its sampling windows, and the second
          had none. Both ran the same kernel. No tuning of Linux would help the first: on real
          hardware, you would now go to the firmware's settings, or to the vendor.
      - when: a.samples == 0 and b.samples == 0
        answer: 1
        text: >-
          Neither board showed a gap: this computer left the emulator alone for all of {a.length}.
          The tracer samples only part of the time, so on real hardware let it run for hours.
      - when: a.samples > 0
        answer: 3
        text: >-
          The boards showed gaps of up to {a.max} and {b.max}. Interrupts were off, so both came
          from the emulator.
      - text: >-
          Only the counted board showed gaps, of up to {b.max}. Interrupts were off, so they came
          from the emulator.
