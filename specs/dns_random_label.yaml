job: dns_random_label
cases:
  - name: lengths are averaged by position
    input:
      - "#fields\tts\tuid"
      - "1.5\tC1\t192.0.2.1\t31394\t192.0.2.53\t53\tudp\t1\tx7f3k9q2m1.example.com"
      - "1.6\tC2\t192.0.2.1\t31394\t192.0.2.53\t53\tudp\t2\tq8w2e7r4t9y5u.example.com"
      - "1.7\tC3\t192.0.2.1\t31394\t192.0.2.53\t53\tudp\t3\twww.example.com"
    expect:
      0: {average: 11.5, count: 2}
      1: {average: 7, count: 1}

  - name: the first label wins a tie
    input: ["1.5\tC1\t192.0.2.1\t31394\t192.0.2.53\t53\tudp\t1\tabc.def.io"]
    expect:
      0: {average: 3, count: 1}

  - name: averages are weighted
    stage: reduce
    input:
      0: [{average: 10, count: 2}, {average: 11, count: 1}]
    tolerance: 0.001
    expect:
      0: {average: 10.333, count: 3}

  - name: a short line is refused
    input: example.com
    expect_error: 9 fields
