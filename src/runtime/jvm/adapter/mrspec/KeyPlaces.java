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
  private final RawComparator<Object> comparator;
  private final List<byte[]> keys;

  /** Indices of {@link #keys}. */
  final int[] order;

  KeyPlaces(RawComparator<Object> comparator, List<byte[]> keys) {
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

  /**
   * For each key, in order: its index, whether it equals the one before, how many of the sorted
   * landmarks are less than it, and whether it equals the next landmark.
   */
  static void place(In request, JobConf conf, Out reply) {
    RawComparator<Object> comparator = Shuffle.sorting(conf);
    boolean areSorted = request.flag();
    List<byte[]> landmarks = chunks(request);
    KeyPlaces places = new KeyPlaces(comparator, chunks(request));
    if (!areSorted) {
      places.sort();
    }
    int passed = 0;
    for (int at = 0; at < places.order.length; at++) {
      byte[] key = places.keys.get(places.order[at]);
      int againstNext = 1;
      while (passed < landmarks.size()
          && (againstNext = compare(comparator, key, landmarks.get(passed))) > 0) {
        passed++;
      }
      reply.number(places.order[at]).flag(!areSorted && at > 0 && places.compare(at - 1, at) == 0);
      reply.number(passed).flag(againstNext == 0);
    }
  }

  private static List<byte[]> chunks(In request) {
    List<byte[]> chunks = new ArrayList<>();
    for (int left = request.count(); left > 0; left--) {
      chunks.add(request.chunk());
    }
    return chunks;
  }

  static int compare(RawComparator<Object> comparator, byte[] left, byte[] right) {
    return comparator.compare(left, 0, left.length, right, 0, right.length);
  }

  @Override
  public int compare(int left, int right) {
    return compare(comparator, keys.get(order[left]), keys.get(order[right]));
  }

  @Override
  public void swap(int left, int right) {
    int kept = order[left];
    order[left] = order[right];
    order[right] = kept;
  }
}
