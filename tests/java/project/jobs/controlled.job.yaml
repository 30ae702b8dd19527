java: ../src
driver: fixtures.Drivers.Controlled {input} {output}
