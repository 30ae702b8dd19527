job: word_count_py
tags: [streaming]
cases:
  - name: counts words and empty lines
    input: [the cat, "", the hat]
    expect: {cat: 1, hat: 1, the: 2}
    expect_counters:
      lines: {empty: 1}

  - name: the reducer adds
    stage: reduce
    input: {cat: [1, 2], dog: [5]}
    expect: {cat: 3, dog: 5}
