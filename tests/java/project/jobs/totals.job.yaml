java: ../src
mapper: fixtures.Kinds.Totals
