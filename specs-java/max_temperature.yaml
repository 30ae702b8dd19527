job: max_temperature_java
cases:
  - name: three years from a file
    input_files: [../specs/data/readings.txt]
    expect_file: ../specs/data/maxima.tsv

  - name: frost and broken lines
    input: [1901-01-01 -78, 1901-01-02 -6, station offline, 1901-01-03 warm]
    expect: {1901: -6}
    expect_counters:
      records: {malformed: 2}
      TaskCounter: {MAP_INPUT_RECORDS: 4, MAP_OUTPUT_RECORDS: 2}
    strict_counters: true

  - name: the mapper reads year and reading
    stage: map
    input: 1950-12-04 9999
    expect: {1950: 9999}

  - name: the reducer keeps the largest
    stage: reduce
    input: {1950: [5, 10, -20]}
    expect: {1950: 10}
