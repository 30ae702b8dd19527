package mrspec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what {@link Out} writes. */
final class In {
  final byte[] bytes;
  private int position;

  In(byte[] bytes) {
    this.bytes = bytes;
  }

  boolean hasMore() {
    return position < bytes.length;
  }

  long number() {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      number |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }

  int count() {
    return (int) number();
  }

  boolean flag() {
    return number() != 0;
  }

  /** Passes so many bytes, and gives the place of the first. */
  int skip(int count) {
    position += count;
    return position - count;
  }

  byte[] chunk() {
    int start = skip(count());
    return Arrays.copyOfRange(bytes, start, position);
  }

  String text() {
    int start = skip(count());
    return new String(bytes, start, position - start, UTF_8);
  }

  List<String> texts() {
    List<String> texts = new ArrayList<>();
    for (int left = count(); left > 0; left--) {
      texts.add(text());
    }
    return texts;
  }

  Map<String, String> namedTexts() {
    Map<String, String> entries = new LinkedHashMap<>();
    for (int left = count(); left > 0; left--) {
      entries.put(text(), text());
    }
    return entries;
  }
}
