java: ../src
driver: fixtures.Drivers.Careless {input} {output}
