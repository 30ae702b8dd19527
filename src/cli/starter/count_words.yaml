# yaml-language-server: $schema=../mrspec.schema.json
job: count_words
cases:
  - name: counts repeated words
    input: |
      the cat
      the hat
    expect:
      cat: 1
      hat: 1
      the: 2
