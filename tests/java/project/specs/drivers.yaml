input: [b a, b]
cases:
  - {name: a main that exits, job: words_driver, expect: {a: 1, b: 2}}
  - {name: a setting reaches it unparsed, job: words_driver, config: {words.shortest: 2}, input: a bb, expect: {bb: 1}}
  - {name: files of several folders, job: words_driver, input_files: {x/in: a, x/y/in: a, in: b}, expect: {a: 2, b: 1}}
  - {name: its combiner, job: words_driver, stage: combine, input: {a: [1, 2]}, expect: {a: 3}}
  - {name: generic options, job: words_tool, input: a bb ccc, expect: {1: ccc}}
  - {name: two jobs, job: chain, expect: {1: a, 2: b}, expect_counters: {TaskCounter: {MAP_INPUT_RECORDS: 4}}}
  - {name: the first of them, job: chain, step: 1, expect: {a: 1, b: 2}}
  - {name: the second of them, job: chain, step: 2, input: {a: 7}, expect: {7: a}}
  - {name: JobControl, job: controlled, vary: [reducers], expect: {1: a, 2: b}}
  - {name: a loop on a counter, job: loop, input: [48, 5], expect: {3: null, 5: null}, expect_counters: {numbers: {halved: 4}}}
  - {name: built-in paths and a result of its own, job: summary, expect: {distinct: 2, all: 3}}
  - name: the old API
    job: old_api
    input_files: {one: a Ann, two: a}
    expect: {a: "one,two"}
    outputs: {names: {expect: {Ann: one}}}
  - {name: a failure that the driver passes over, job: careless, input: throw, expect_error: the root of it}
