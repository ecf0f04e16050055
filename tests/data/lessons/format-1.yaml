format: 1
id: own
title: A lesson of one's own <b>
summary: Every key of format 1.
minutes: 5
steps:
  - id: read
    title: Read
    picture: dot.svg
    text: >-
      One paragraph
      on two lines.

      Another.
  - id: measure
    title: Measure
    text: Two runs.
    predict: Which has more samples?
    choices: [The first, The second]
    runs:
      - name: Slow
        set: {interval: 10ms, duration: 200ms}
        deadline: 1ms
        place: together
        series: thread0
      - name: Quick
        test: timer
        set: {interval: 1ms, duration: 400ms}
        loads: ["cpu:percent=1"]
        choose: [interval]
    figures: [samples, late, max]
    outcomes:
      - when: b.samples > 2 * a.samples and a.max >= 0us
        answer: 2
        text: "{b.samples} against {a.samples}, or {b.samples/a.samples} as many, up to {a.max} late."
      - text: No difference on {a.kernel}.
    goal: b.samples > 100
  - id: ask
    title: Ask
    text: A question.
    question: Which?
    choices: [This, That]
    answer: 2
    because: That is why.
  - id: look
    title: Look
    text: A check.
    check: [hrtimers]
    goal: pass
  - id: board
    title: Tune
    text: On a board.
    runs:
      - name: Tuned
        set: {duration: 1s}
        board: rt/two-cpus
        tune: [affinity]
    outcomes:
      - text: It was {a.max}.
