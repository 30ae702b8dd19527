package mrspec;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapreduce.Counter;

/**
 * Groups as the old API gives them. A group keeps its first key, each later key is compared with
 * that one as an object, and one object holds every value in turn.
 */
final class OldApiGroups implements Iterator<Object> {
  private final Task task;
  private final SortedInput input;
  private final Shuffle shuffle;
  private final RawComparator<Object> grouping;
  private final Counter taken;

  private Object key;
  private Object value;

  /** The key of the record that {@link #input} stands at. */
  private Object nextKey;

  private boolean hasRecord;
  private boolean isInGroup;

  OldApiGroups(Task task, SortedInput input) throws IOException {
    this.task = task;
    this.input = input;
    shuffle = new Shuffle(task.conf);
    grouping = Shuffle.grouping(task.conf, task.stage);
    taken = task.takenCounter();
    advance();
  }

  private void advance() throws IOException {
    hasRecord = input.next();
    if (hasRecord) {
      nextKey = shuffle.readKey(input.getKey(), nextKey);
    }
    isInGroup = hasRecord && key != null && grouping.compare(key, nextKey) == 0;
  }

  boolean nextGroup() throws IOException {
    task.moveOffRecords(Whereabouts.UNKNOWN);
    while (isInGroup) {
      advance();
    }
    if (!hasRecord) {
      return false;
    }
    Object spare = key;
    key = nextKey;
    nextKey = spare;
    isInGroup = true;
    input.beginGroupHere(key);
    return true;
  }

  Object key() {
    return key;
  }

  @Override
  public boolean hasNext() {
    return isInGroup;
  }

  @Override
  public Object next() {
    if (!isInGroup) {
      throw new NoSuchElementException("iterate past last value");
    }
    try {
      DataInputBuffer bytes = input.getValue();
      value = shuffle.readValue(bytes, value);
      taken.increment(1);
      advance();
      return value;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
