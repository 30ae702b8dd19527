input: [the cat, a hat]
cases:
  - {name: a side file by its name, job: stop_by_name, side_files: {stop.txt: [the, a]}, expect: {cat: 1, hat: 1}}
  - {name: a side file by its URI, job: stop_by_uri, side_files: {stop.txt: [the, a]}, expect: {cat: 1, hat: 1}}
  - {name: a file that the driver caches, job: stop_from_hdfs, side_files: {lists/unwanted.txt: [cat]}, expect: {the: 1, a: 1, hat: 1}}
  - {name: the same for one stage, job: stop_from_hdfs, stage: map, side_files: {lists/unwanted.txt: [cat, a]}, expect: {the: 1, hat: 1}}
  - {name: a mapper that opens its own input, job: stop_by_header, expect: {a: 1, hat: 1}}
  - {name: that mapper alone, job: stop_by_header, stage: map, expect: {a: 1, hat: 1}}
  - {name: an input format, job: shouting, expect: {THE: 1, CAT: 1, A: 1, HAT: 1}}
  - {name: its mapper alone, job: shouting, stage: map, expect: {THE: 1, CAT: 1, A: 1, HAT: 1}}
  - {name: a format that cannot be cut, job: whole_files, expect: {the: 1, cat: 1, a: 1, hat: 1}}
  - {name: an output format, job: tags, input: a a, expect: {<a>2</a>: null}}
  - name: several inputs and outputs
    job: join
    input_files:
      customers/all.tsv: "1\tann\n2\tbob\n"
      orders/a.csv: ["1,5", "2,100", "3,7"]
      orders/b.csv: ["1,6", "2,1"]
    expect: {ann: 11}
    outputs:
      strangers: {expect: {3: 7}}
      large: {expect: {bob: 101}}
  - name: a named output that stays empty
    job: join
    input_files: {customers/all.tsv: "1\tann\n", orders/a.csv: "1,5"}
    outputs: {strangers: {expect: []}}
