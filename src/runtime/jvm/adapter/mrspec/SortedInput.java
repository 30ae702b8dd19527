package mrspec;

import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/** A reducer's or combiner's records, in the order that mrspec chose. Grouping is left to Java. */
final class SortedInput implements RawKeyValueIterator {
  /** On a cluster no key starts its array, so a comparator must mind its offsets. */
  private static final int BEFORE_KEY = 2;

  private final Task task;
  private final Feed feed;
  private final Shuffle.KeyForm keyForm;
  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();
  private byte[] keyBytes;
  private long groups;

  /** That of the key before {@link #keyBytes}, since Hadoop reads one record ahead. */
  private byte[] previousKeyBytes;

  SortedInput(Task task) {
    this.task = task;
    feed = new Feed(task.request);
    keyForm = Shuffle.KeyForm.of(task.conf);
  }

  @Override
  public boolean next() {
    previousKeyBytes = keyBytes;
    In record = feed.next();
    if (record == null) {
      return false;
    }
    if (record.flag()) {
      byte[] serialized = keyForm.serialized(record.chunk());
      keyBytes = new byte[BEFORE_KEY + serialized.length];
      System.arraycopy(serialized, 0, keyBytes, BEFORE_KEY, serialized.length);
    }
    key.reset(keyBytes, BEFORE_KEY, keyBytes.length - BEFORE_KEY);
    int length = record.count();
    value.reset(record.bytes, record.skip(length), length);
    return true;
  }

  /** The job has been given the first record of a group, and the next has been read. */
  void beginGroup(Object groupKey) {
    beginGroup(groupKey, previousKeyBytes);
  }

  /** The record that was read last is the first of a group. */
  void beginGroupHere(Object groupKey) {
    beginGroup(groupKey, keyBytes);
  }

  private void beginGroup(Object groupKey, byte[] serialized) {
    long identity = 1;
    for (byte next : serialized) {
      identity = Chance.mix(identity, next);
    }
    task.moveToRecord(groups++, identity, groupKey);
  }

  @Override
  public DataInputBuffer getKey() {
    return key;
  }

  @Override
  public DataInputBuffer getValue() {
    return value;
  }

  @Override
  public Progress getProgress() {
    return new Progress();
  }

  @Override
  public void close() {}
}
