java: ../src
mapper: fixtures.Cached.ByHeader
reducer: IntSumReducer
