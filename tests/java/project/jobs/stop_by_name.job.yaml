java: ../src
mapper: fixtures.Cached.ByName
reducer: IntSumReducer
