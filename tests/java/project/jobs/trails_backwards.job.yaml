java: ../src
mapper: fixtures.Visits.Parse
reducer: fixtures.Visits.Trail
partitioner: fixtures.Visits.ByPerson
grouping_comparator: fixtures.Visits.SamePerson
sort_comparator: fixtures.Visits.LatestFirst
