package mrspec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collection;

/** A message that is being written. */
final class Out extends OutputStream {
  byte[] bytes = new byte[128];
  int length;

  static Out of(int kind) {
    return new Out().number(kind);
  }

  @Override
  public void write(int oneByte) {
    makeRoom(1);
    bytes[length++] = (byte) oneByte;
  }

  @Override
  public void write(byte[] more, int start, int count) {
    makeRoom(count);
    System.arraycopy(more, start, bytes, length, count);
    length += count;
  }

  private void makeRoom(int count) {
    if (count > bytes.length - length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, Math.addExact(length, count)));
    }
  }

  /** Seven bits to a byte, lowest first. The top bit says that another byte follows. */
  Out number(long number) {
    for (; (number & ~0x7fL) != 0; number >>>= 7) {
      write((int) number | 0x80);
    }
    write((int) number);
    return this;
  }

  Out flag(boolean flag) {
    return number(flag ? 1 : 0);
  }

  Out chunk(byte[] chunk, int start, int count) {
    number(count).write(chunk, start, count);
    return this;
  }

  Out chunk(byte[] chunk) {
    return chunk(chunk, 0, chunk.length);
  }

  Out chunk(Out chunk) {
    return chunk(chunk.bytes, 0, chunk.length);
  }

  Out text(String text) {
    return chunk(text.getBytes(UTF_8));
  }

  Out texts(Collection<String> texts) {
    number(texts.size());
    for (String text : texts) {
      text(text);
    }
    return this;
  }

  Out append(Out more) {
    write(more.bytes, 0, more.length);
    return this;
  }

  Out emptied() {
    length = 0;
    return this;
  }

  byte[] toArray() {
    return Arrays.copyOf(bytes, length);
  }
}
