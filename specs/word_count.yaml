job: word_count
cases:
  - name: counts repeated words
    input: |
      the cat
      the hat
    expect:
      cat: 1
      hat: 1
      the: 2

  - name: words that look like numbers stay words
    input: 007 7 1.10 1.1 no null
    expect: [007: 1, 7: 1, 1.10: 1, 1.1: 1, no: 1, null: 1]

  - name: keys come out in byte order
    input: b é 10 9 B 日本
    reducers: 1
    ordered: true
    expect: {10: 1, 9: 1, B: 1, b: 1, é: 1, 日本: 1}

  - name: empty input gives nothing
    input: []
    expect: []

  - name: the mapper emits a one for each word
    stage: map
    input: a b a
    ordered: true
    expect:
      - a: 1
      - b: 1
      - a: 1

  - name: the combiner adds
    stage: combine
    input: {a: [1, 2]}
    expect: {a: 3}
