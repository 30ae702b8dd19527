package mrspec;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * The record that a task is on, in a file that is mapped into memory. mrspec can read it there when
 * the task hangs, and after the JVM has died.
 */
final class Whereabouts {
  /** The moments that are no record, as in monitor.rs. A record's number follows them. */
  static final long SETUP = 0;

  static final long CLEANUP = 1;
  static final long UNKNOWN = 2;
  static final long FIRST_RECORD = 3;

  private static final int SIZE = 4096;
  private static final int KEY_LENGTH_AT = 8;
  private static final int KEY_AT = 12;
  private static ByteBuffer mapped;

  /** In a real run: the present key, which is not yet in the file. */
  static Object keyInUse;

  private Whereabouts() {}

  static void settleKey() {
    Object key = keyInUse;
    keyInUse = null;
    if (key != null) {
      setKey(Values.write(key, new Out()));
    }
  }

  static void open() throws IOException {
    try (RandomAccessFile file =
        new RandomAccessFile(new File(Worker.folder, "whereabouts"), "rw")) {
      mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
    }
    set(UNKNOWN);
  }

  static void set(long moment) {
    mapped.putLong(0, moment).putInt(KEY_LENGTH_AT, 0);
  }

  /** A key that does not fit is left out. */
  static void setKey(Out key) {
    if (key.length <= SIZE - KEY_AT) {
      // Before Java 9 only Buffer has this method.
      Buffer asBuffer = mapped;
      asBuffer.position(KEY_AT);
      mapped.put(key.bytes, 0, key.length).putInt(KEY_LENGTH_AT, key.length);
    }
  }
}
