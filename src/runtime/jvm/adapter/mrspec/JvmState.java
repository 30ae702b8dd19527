package mrspec;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;

/** What a driver or a task can set for its whole JVM, and a cluster passes on to no other task. */
final class JvmState {
  /** The default resources of every Configuration that the job's own classes have added. */
  private static final List<String> ADDED_RESOURCES = new ArrayList<>();

  private static JvmState pristine;

  private final Properties properties = (Properties) System.getProperties().clone();
  private final TimeZone zone = TimeZone.getDefault();
  private final Locale locale = Locale.getDefault();
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;

  private final List<String> resources = new ArrayList<>(ADDED_RESOURCES);

  static void addDefaultResource(String name) {
    if (!defaultResources().contains(name)) {
      ADDED_RESOURCES.add(name);
      Configuration.addDefaultResource(name);
    }
  }

  private static List<?> defaultResources() {
    try {
      return (List<?>) Reflection.read(Configuration.class, "defaultResources", null);
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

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
    if (!resources.equals(ADDED_RESOURCES)) {
      defaultResources().removeAll(ADDED_RESOURCES);
      ADDED_RESOURCES.clear();
      resources.forEach(JvmState::addDefaultResource);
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
