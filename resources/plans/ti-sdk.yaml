format: 1
name: Six hours under stress-ng
about: >
  After the RT Linux performance guide of Texas Instruments' Processor SDK: six hours at 200 µs and priority 80, beside
  four CPU workers of stress-ng, which the target must have. The guide sets no limit, so the deadline comes from the target's requirement.
steps:
  - name: Timer under stress-ng
    set: {policy: fifo, priority: 80, interval: 200us}
    loads: ["command:run=stress-ng --cpu 4 --cpu-method all"]
    duration: 6h
