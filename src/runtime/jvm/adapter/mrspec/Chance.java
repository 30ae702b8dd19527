package mrspec;

import java.util.SplittableRandom;

/** A spec's random numbers and clock. The numbers follow the record, so no schedule moves them. */
final class Chance {
  private final long seed;
  private long nowMillis;
  private long place;
  private SplittableRandom numbers;

  Chance(long seed, long nowMillis) {
    this.seed = seed;
    this.nowMillis = nowMillis;
  }

  static long mix(long hash, long more) {
    long product = (hash ^ more) * 0x9e3779b97f4a7c15L;
    return product ^ product >>> 29;
  }

  /** Two groups in a row with the same key go on with one series. */
  void moveTo(long newPlace) {
    if (newPlace != place) {
      place = newPlace;
      numbers = null;
    }
  }

  synchronized long nextLong() {
    if (numbers == null) {
      numbers = new SplittableRandom(mix(mix(1, seed), place));
    }
    return numbers.nextLong();
  }

  synchronized long nowMillis() {
    return nowMillis;
  }

  synchronized void letTimePass(long millis) {
    nowMillis += millis;
  }
}
