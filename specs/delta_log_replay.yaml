job: delta_log_replay
input_files:
  _delta_log/00000000000000000000.json: |
    {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
    {"add":{"path":"a.parquet","partitionValues":{},"size":423,"modificationTime":1557986707000,"dataChange":true}}
    {"add":{"path":"b.parquet","partitionValues":{},"size":500,"modificationTime":1557986707000,"dataChange":true,"stats":null}}
  _delta_log/00000000000000000001.json: |
    {"remove":{"path":"a.parquet","deletionTimestamp":1557986708000,"dataChange":true}}
    {"add":{"path":"c.parquet","partitionValues":{"day":null,"city":"Oslo"},"size":7,"modificationTime":1557986708000,"dataChange":false,"stats":"{\"numRecords\": 1}","tags":{"hot":"yes"}}}
cases:
  - name: removed files are gone
    expect:
      b.parquet: {size: 500, version: 0}
      c.parquet: {size: 7, version: 1}

  - name: time travel
    config: {delta.version: 0}
    expect:
      a.parquet: {size: 423, version: 0}
      b.parquet: {size: 500, version: 0}

  - name: every field of an add survives the shuffle
    config: {delta.actions: true}
    expect:
      b.parquet:
        size: 500
        version: 0
        add: {path: b.parquet, partitionValues: {}, size: 500, modificationTime: 1557986707000, dataChange: true}
      c.parquet:
        size: 7
        version: 1
        add:
          path: c.parquet
          partitionValues: {day: null, city: Oslo}
          size: 7
          modificationTime: 1557986708000
          dataChange: false
          stats: '{"numRecords": 1}'
          tags: {hot: yes}

  - name: the mapper reads every field of a remove
    stage: map
    expect_contains:
      - key: [a.parquet, [1, false, 0]]
        value: {remove: {path: a.parquet, deletionTimestamp: 1557986708000, dataChange: true}}

  - name: in one commit, an add outranks a remove
    input_files:
      _delta_log/00000000000000000000.json: |
        {"add":{"path":"a","partitionValues":{},"size":1,"modificationTime":1,"dataChange":true}}
        {"remove":{"path":"a","dataChange":true}}
    expect:
      a: {size: 1, version: 0}

  - name: a missing commit is refused
    input_files:
      _delta_log/00000000000000000000.json: '{"commitInfo":{}}'
      _delta_log/00000000000000000002.json: '{"commitInfo":{}}'
    expect_error: version 1 is missing

  - name: the future is refused
    config: {delta.version: 2}
    expect_error: the latest version is 1

  - name: an empty path is refused
    input_files:
      _delta_log/00000000000000000000.json: '{"remove":{"path":"","dataChange":true}}'
    expect_error: empty path
