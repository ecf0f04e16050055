format: 1
name: LinuxCNC software stepping
about: >
  After the latency test in LinuxCNC's manual, which calls up to 20 µs very good for software stepping, and up to 50 µs good.
  LinuxCNC measures the jitter of two threads together. These steps measure the wake-up latency at each of their two periods.
steps:
  - name: Base thread
    set: {policy: fifo, priority: 98, interval: 25us, threads: 1}
    loads: [memory, disk, process]
    duration: 1h
    deadline: 50us
  - name: Servo thread
    set: {policy: fifo, priority: 97, interval: 1ms, threads: 1}
    loads: [memory, disk, process]
    duration: 1h
    deadline: 50us
