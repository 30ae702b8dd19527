description: Finds each year's hottest day by a secondary sort, from lines such as `1950-12-04 7999`.
mapper: awk -f readings.awk
reducer: awk -f first_of_year.awk

# The key is year, reading and date. Only the year chooses the reducer, and all three sort.
partitioner: KeyFieldBasedPartitioner
config:
  stream.num.map.output.key.fields: 3
  mapreduce.partition.keypartitioner.options: -k1,1
  mapreduce.job.output.key.comparator.class: org.apache.hadoop.mapred.lib.KeyFieldBasedComparator
  mapreduce.partition.keycomparator.options: -k1,1 -k2,2nr -k3,3
