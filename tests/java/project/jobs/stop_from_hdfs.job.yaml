java: ../src
driver: fixtures.Cached {input} {output}
