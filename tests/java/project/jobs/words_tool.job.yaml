java: ../src
driver: fixtures.Drivers.Chain -D words.shortest=3 {input} {output}
