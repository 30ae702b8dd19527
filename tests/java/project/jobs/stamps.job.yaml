java: ../src
mapper: fixtures.Kinds.Stamps
