java: ../src
driver: fixtures.Drivers.Loop {input}
