java: ../src
mapper: fixtures.Words.Split
combiner: IntSumReducer
reducer: IntSumReducer
