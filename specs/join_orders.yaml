job: join_orders
cases:
  - name: orders meet their customers
    input_files:
      customers.csv: |
        id,name
        1,Ada
        2,Grace
      orders/monday.csv: |
        1,30
        3,5
      orders/tuesday.csv: |
        1,12
        3,1
    expect: {Ada: 42}
    outputs:
      orphans:
        expect: {3: 6}

  - name: the name may come after the amounts
    stage: reduce
    input:
      1: [{amount: 30}, {amount: 12}, {name: Ada}]
    expect: {Ada: 42}

  - name: an amount must be a number
    input_files:
      orders.csv: 1,thirty
    expect_error: not a whole number

  - name: a name in quotes may hold a comma
    input_files:
      customers.csv: 1,"Lovelace, Ada",
      orders.csv: 1,30
    expect: {"Lovelace, Ada": 30}

  - name: a third column is refused
    input_files:
      customers.csv: 1,Ada,London
    expect_error: two fields

  - name: swapped columns are refused
    input_files:
      customers.csv: name,id
    expect_error: in the order
