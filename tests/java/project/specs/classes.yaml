job: words
cases:
  - name: a whole job, with an enum's counters under each of its names
    input: [b a b, "", é a b]
    expect: {a: 2, b: 3, é: 1}
    expect_counters:
      Seen: {LINES: 2}
      fixtures.Words$Seen: {EMPTY_LINES: 1}
      TaskCounter: {MAP_INPUT_RECORDS: 3, MAP_OUTPUT_RECORDS: 6, REDUCE_INPUT_GROUPS: 3, REDUCE_OUTPUT_RECORDS: 3}
    strict_counters: true
  - {name: a setting, config: {words.shortest: 2}, input: a bb, expect: {bb: 1}}
  - {name: no input, input: [], expect: []}
  - {name: lines as the part file has them, input: a a, expect: "a\t2\n"}
  - {name: the mapper, stage: map, input: b a b, ordered: true, expect: [b: 1, a: 1, b: 1]}
  - {name: the combiner, stage: combine, input: {a: [1, 2]}, expect: {a: 3}}
  - {name: the reducer, stage: reduce, input: {b: [1, 2], a: [5]}, expect: {a: 5, b: 3}}
  - {name: no reducers, reducers: 0, input: a a, expect: [a: 1, a: 1]}
  - {name: a comma is no end of a record, config: {textinputformat.record.delimiter: ";"}, input: ["a,b", "a,b"], expect: {"a,b": 2}}
---
job: old_api_classes
cases:
  - name: the old API, which tells a mapper its file
    input_files: {one: a b, two: b}
    expect: {a: one, b: "one,two"}
    expect_counters: {words: {all: 3}}
  - {name: its reducer alone, stage: reduce, input: {a: [y, x, y]}, expect: {a: "x,y"}}
---
job: trails
input: [bob 10 cart, ann 3 pay, bob 9 home, ann -1 home, ann 2 cart]
cases:
  - {name: a secondary sort, expect: {ann: home>cart>pay, bob: home>cart}}
  - {name: a sort comparator, job: trails_backwards, expect: {ann: pay>cart>home, bob: cart>home}}
  - name: a Writable as its fields
    stage: map
    input: ann 3 pay
    expect: [[{person: ann, time: 3, page: pay}, null]]
  - name: a Writable as its text, or in part, or in both ways at once
    stage: map
    expect_contains: [ann@3: null, [{$fields: {page: home, time: 9}}, null], [{person: ann, time: 2, page: cart}, null]]
    expect_absent: [ann@4]
    expect_each: {key: {$matches: ".+@-?[0-9]+"}}
  - name: Writables for a reducer
    stage: reduce
    input: [[{person: ann, time: 2, page: b}, [null]], [{person: ann, time: 1, page: a}, [null]]]
    expect: {ann: a>b}
---
job: standard_kinds
name: Hadoop's own Writables
input: x
expect: {long: -5000000000, double: 0.3, float: 1.1, boolean: true, "null": null, array: [x, x], map: {a: 1}, bytes: x}
---
job: totals
name: a mapper that takes records, and keys that are negative numbers
reducers: 1
input: [[{person: ann, time: 1}, [1, 2]], [{person: bob, time: 2}, [-4]], [{person: cy}, []]]
ordered: true
expect: [-4: bob@2, 0: cy@0, 3: ann@1]
---
job: stamps
name: the clock is the case's, and each record has random numbers of its own
now: 2024-01-02T03:04:05Z
input: [a, a, a]
expect_count: 3
expect_unique_keys: true
expect_each: {value: 1704164645000 1704164645000 2024-01-02}
