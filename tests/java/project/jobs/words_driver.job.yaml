java: ../src
driver: fixtures.Words {input} {output}
