package mrspec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.QuickSort;

/** Says where keys belong among others, by the job's comparator. key_ranks.rs has the rest. */
final class KeyPlaces implements IndexedSortable {
  /** As in Hadoop's sort buffer, keys lie in one array, so a comparator must mind its offsets. */
  static final class Key {
    final byte[] buffer;
    final int start;
    final int length;

    Key(In chunks) {
      buffer = chunks.bytes;
      length = chunks.count();
      start = chunks.skip(length);
    }

    int compareTo(Key other, RawComparator<Object> comparator) {
      return comparator.compare(buffer, start, length, other.buffer, other.start, other.length);
    }
  }

  private final RawComparator<Object> comparator;
  private final List<Key> keys;

  /** Indices of {@link #keys}. */
  final int[] order;

  KeyPlaces(RawComparator<Object> comparator, List<Key> keys) {
    this.comparator = comparator;
    this.keys = keys;
    order = new int[keys.size()];
    Arrays.setAll(order, index -> index);
  }

  /** By Hadoop's own sort. The JDK's refuses the inconsistent comparators that jobs get by with. */
  void sort() {
    if (order.length > 1) {
      new QuickSort().sort(this, 0, order.length);
    }
  }

  Key at(int place) {
    return keys.get(order[place]);
  }

  /**
   * For each key, in order: its index, whether it equals the one before, how many of the sorted
   * landmarks are less than it, and whether it equals the next landmark.
   */
  static void place(In request, JobConf conf, Out reply) {
    RawComparator<Object> comparator = Shuffle.sorting(conf);
    boolean areSorted = request.flag();
    List<Key> landmarks = readKeys(request);
    KeyPlaces places = new KeyPlaces(comparator, readKeys(request));
    if (!areSorted) {
      places.sort();
    }
    int passed = 0;
    for (int at = 0; at < places.order.length; at++) {
      int againstNext = 1;
      while (passed < landmarks.size()
          && (againstNext = places.at(at).compareTo(landmarks.get(passed), comparator)) > 0) {
        passed++;
      }
      reply.number(places.order[at]).flag(!areSorted && at > 0 && places.compare(at - 1, at) == 0);
      reply.number(passed).flag(againstNext == 0);
    }
  }

  /** A count, and then so many chunks. */
  static List<Key> readKeys(In listed) {
    List<Key> keys = new ArrayList<>();
    for (int left = listed.count(); left > 0; left--) {
      keys.add(new Key(listed));
    }
    return keys;
  }

  @Override
  public int compare(int left, int right) {
    return at(left).compareTo(at(right), comparator);
  }

  @Override
  public void swap(int left, int right) {
    int kept = order[left];
    order[left] = order[right];
    order[right] = kept;
  }
}
