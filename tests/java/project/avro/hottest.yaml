job: it
cases:
  - name: from records to an Avro file
    input: [[{station: a, degrees: 3, note: sunny, tags: [x]}, null], [{station: a, degrees: 1}, null], [{station: b, degrees: -2}, null]]
    expect: [[{station: a, degrees: 3, note: sunny, tags: [x]}, null], [{station: b, degrees: -2, note: null, tags: []}, null]]
  - name: the mapper
    stage: map
    input: [[{station: a, degrees: 3}, null]]
    expect: {a: {$fields: {degrees: 3}}}
  - name: the reducer
    stage: reduce
    input: {a: [{station: a, degrees: 1}, {station: a, degrees: 3}]}
    expect: [[{$fields: {degrees: 3}}, null]]
