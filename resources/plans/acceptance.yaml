format: 1
name: Acceptance under four loads
about: >
  The four scenarios of Mitsubishi Electric's study of 2006: idle, creating processes, mapping memory and storage I/O.
  The period, the CPUs and the deadline come from the target's requirement.
checks: [hrtimers]
steps:
  - name: Idle
    set: {policy: fifo}
    duration: 10min
  - name: Processes
    set: {policy: fifo}
    loads: [process]
    duration: 10min
  - name: Memory
    set: {policy: fifo}
    loads: [memory]
    duration: 10min
  - name: Storage
    set: {policy: fifo}
    loads: [disk]
    duration: 10min
