java: ../src
mapper: fixtures.Cached.ByUri
reducer: IntSumReducer
