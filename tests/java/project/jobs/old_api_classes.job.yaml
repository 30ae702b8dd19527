java: ../src
mapper: fixtures.OldApi$Split
combiner: fixtures.OldApi.Merge
reducer: fixtures.OldApi.Merge
