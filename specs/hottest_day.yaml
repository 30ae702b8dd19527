job: hottest_day
tags: [streaming]
cases:
  - name: readings sort as numbers, and a tie goes to the earlier day
    input:
      - 1950-07-02 310
      - 1950-01-05 -40
      - 1951-08-01 99
      - 1950-07-01 310
      - 1951-08-02 100
      - station offline
    expect:
      1950: 1950-07-01 310
      1951: 1951-08-02 100
    expect_counters:
      records: {malformed: 1}

  - name: a year of frost
    input: [1901-01-01 -78, 1901-01-02 -6]
    expect: {1901: 1901-01-02 -6}
