job: top_words
ordered: true
cases:
  - name: the commonest words, less the stop words
    config: {top.n: 2}
    side_files:
      stop_words.txt: the
    input: [the cat the hat, the cat sat]
    expect:
      - cat: 2
      - hat: 1

  - name: stop words are optional
    input: [b a, b]
    expect:
      - b: 2
      - a: 1

  - name: the second step ranks, and breaks ties by word
    step: 2
    config: {top.n: 3}
    input: {pear: 9, fig: 10, apple: 9, plum: 1}
    expect:
      - fig: 10
      - apple: 9
      - pear: 9
