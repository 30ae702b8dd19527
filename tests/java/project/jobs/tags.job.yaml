java: ../src
mapper: fixtures.Words.Split
reducer: IntSumReducer
outputformat: fixtures.Formats.Tags
