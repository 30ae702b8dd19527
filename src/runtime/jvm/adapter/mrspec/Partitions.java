package mrspec;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.util.ReflectionUtils;

/** Chooses each record's reducer, by the job's partitioner. */
final class Partitions {
  static final String ILLEGAL = "Illegal partition for ";
  private static final String NEW_SETTING = "mapreduce.job.partitioner.class";

  private final int count;
  private final int taskIndex;
  private Partitioner<Object, Object> ofNewApi;
  private org.apache.hadoop.mapred.Partitioner<Object, Object> ofOldApi;

  /** For keys with no hash code: how often each has been seen. */
  private Map<ByteBuffer, Integer> timesSeen;

  @SuppressWarnings("unchecked")
  Partitions(JobConf conf, int count, int taskIndex) {
    this.count = count;
    this.taskIndex = taskIndex;
    if (count == 1) {
      return;
    }
    if (Worker.isForSpecs && hashesByIdentity(conf)) {
      timesSeen = new HashMap<>();
    } else if (conf.getUseNewMapper()) {
      ofNewApi =
          (Partitioner<Object, Object>)
              ReflectionUtils.newInstance(conf.getClass(NEW_SETTING, HashPartitioner.class), conf);
    } else {
      ofOldApi = ReflectionUtils.newInstance(conf.getPartitionerClass(), conf);
    }
  }

  static boolean isOwn(JobConf conf) {
    String name = conf.get(conf.getUseNewMapper() ? NEW_SETTING : "mapred.partitioner.class");
    return name != null && !name.matches("org\\.apache\\.hadoop\\..*\\.HashPartitioner");
  }

  static boolean hashesByIdentity(JobConf conf) {
    return Reflection.lacksOwn(conf.getMapOutputKeyClass(), "hashCode") && !isOwn(conf);
  }

  int of(Object key, Object value, Out serializedKey) throws IOException {
    if (count == 1) {
      return 0;
    }
    if (timesSeen != null) {
      // Object's hash code is luck. This is bad luck that is the same on every run.
      ByteBuffer bytes = ByteBuffer.wrap(serializedKey.toArray());
      return Math.floorMod(
          bytes.hashCode() + taskIndex + timesSeen.merge(bytes, 1, Integer::sum), count);
    }
    int partition =
        ofNewApi == null
            ? ofOldApi.getPartition(key, value, count)
            : ofNewApi.getPartition(key, value, count);
    if (partition < 0 || partition >= count) {
      throw new IOException(
          ILLEGAL
              + Values.text(key)
              + ": the partitioner chose "
              + partition
              + ", and there are "
              + count
              + " reducers");
    }
    return partition;
  }

  /** For records that were emitted earlier, under another number of reducers. */
  static void choose(In request, TaskConf conf, Out reply) throws IOException {
    int count = request.count();
    conf.setForTask(DefaultSettings.REDUCERS, count);
    TaskFolder.show(CacheFiles.links(conf));
    Partitions partitions = new Partitions(conf, count, 0);
    Shuffle shuffle = new Shuffle(conf);
    while (request.hasMore()) {
      Object key = shuffle.keys.read(shuffle.keyForm.serialized(request.chunk()));
      reply.number(
          partitions.of(key, shuffle.values.read(request.chunk()), shuffle.keys.write(key)));
    }
  }
}
