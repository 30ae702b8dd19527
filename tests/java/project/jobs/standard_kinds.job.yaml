java: ../src
mapper: fixtures.Kinds.Standard
reducer: NONE
