package org.apache.hadoop.hdfs;

/** Comes before Hadoop's class of this name, so that a driver which names it reaches no cluster. */
public class DistributedFileSystem extends mrspec.PlayedFileSystem {
  public DistributedFileSystem() {}
}
