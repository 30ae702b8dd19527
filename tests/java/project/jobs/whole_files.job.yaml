java: ../src
mapper: fixtures.Words.Split
reducer: IntSumReducer
inputformat: fixtures.Formats.WholeFiles
