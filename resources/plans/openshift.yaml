format: 1
name: Hardware, timer and noise
about: >
  After Red Hat's platform verification for OpenShift, which runs hwlatdetect, cyclictest and oslat in this order.
  The 10 minutes and the 20 µs are those of its example. Name the isolated CPUs in the target's requirement.
steps:
  - name: Hardware latency
    test: hardware
    duration: 10min
    deadline: 20us
  - name: Timer latency
    set: {policy: fifo}
    duration: 10min
    deadline: 20us
  - name: Operating system noise
    test: noise
    duration: 10min
    deadline: 20us
