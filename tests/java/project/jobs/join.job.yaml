java: ../src
driver: fixtures.Formats {input}/customers {input}/orders {output}
