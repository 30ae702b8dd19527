package mrspec;

import java.io.PrintStream;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;

/** What a driver or a task can set for its whole JVM, and a cluster passes on to no other task. */
final class JvmState {
  private static JvmState pristine;

  private final Properties properties = (Properties) System.getProperties().clone();
  private final TimeZone zone = TimeZone.getDefault();
  private final Locale locale = Locale.getDefault();
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;

  static void noteAsPristine() {
    pristine = new JvmState();
  }

  static void reset() {
    pristine.restore();
  }

  void restore() {
    if (!properties.equals(System.getProperties())) {
      System.setProperties((Properties) properties.clone());
    }
    TimeZone.setDefault(zone);
    if (!locale.equals(Locale.getDefault())) {
      Locale.setDefault(locale);
    }
    if (System.out != out || System.err != err) {
      System.setOut(out);
      System.setErr(err);
    }
  }
}
