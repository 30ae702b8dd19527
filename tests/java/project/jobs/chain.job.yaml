java: ../src
driver: fixtures.Drivers.Chain {input} {output}
