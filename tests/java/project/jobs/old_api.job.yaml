java: ../src
driver: fixtures.OldApi {input} {output}
