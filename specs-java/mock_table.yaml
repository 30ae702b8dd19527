job: mock_table_java
cases:
  - name: ten thousand distinct rows by default
    now: 2024-01-02T03:04:05Z
    outputs:
      A:
        expect_count: 10000
        expect_unique_keys: true
        expect_each:
          key: {$matches: "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"}
          value: {"E:E": 1704164645000}

  - name: table, columns and kind of value are options
    config: {mock.rows: 2, mock.table: users, mock.columns: "info:name,info:city", mock.value: string}
    expect: []
    outputs:
      users:
        expect_count: 2
        expect_each:
          value: {"info:name": {$matches: ".+"}, "info:city": {$matches: ".+"}}

  - name: a seed fixes the rows
    seed: 7
    config: {mock.rows: 1}
    outputs:
      A:
        expect:
          8999ca59-c77c-4f32-80fa-5497e376ae51: {"E:E": 946684800000}
