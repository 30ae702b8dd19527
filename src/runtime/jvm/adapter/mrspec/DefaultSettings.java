package mrspec;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * The settings that every new {@link Configuration} starts with. That is how a spec's {@code
 * config} reaches a driver which never parses generic options.
 */
final class DefaultSettings {
  static final String REDUCERS = "mapreduce.job.reduces";

  /** One, written as no driver would. If a job still has this, it leaves the count open. */
  static final String REDUCERS_LEFT_OPEN = "01";

  /** No class has this name, so HBase fails before it connects. */
  static final String NO_HBASE = "mrspec.NoConnectionToHBase";

  private static final String OF_WORKER = "mrspec-worker.xml";
  private static final String GIVEN = "mrspec-given.xml";
  private static final Map<String, String> WORKERS = new LinkedHashMap<>();

  /** Those of the driver that runs, or ran last. */
  private static Map<String, String> given = Collections.emptyMap();

  /** What each file holds. They are written only when asked for, which takes a while. */
  private static final Map<String, Map<String, String>> WRITTEN = new LinkedHashMap<>();

  private DefaultSettings() {}

  static void register() {
    if (Worker.playsFiles) {
      Playground.addSettings(WORKERS);
    }
    if (Worker.isForSpecs) {
      WORKERS.put("hbase.client.connection.impl", NO_HBASE);
    }
    if (Worker.usesHadoop) {
      RealCluster.addSettings(WORKERS);
    } else {
      WORKERS.put(REDUCERS, REDUCERS_LEFT_OPEN);
    }
    Configuration.addDefaultResource(OF_WORKER);
    Configuration.addDefaultResource(GIVEN);
  }

  static void give(Map<String, String> settings) {
    given = settings;
  }

  static boolean isResource(String name) {
    return name.equals(OF_WORKER) || name.equals(GIVEN);
  }

  /** On a cluster, a task that makes a new Configuration does not get the job's settings. */
  static synchronized URL resource(String name) {
    if (name.equals(GIVEN) && (given.isEmpty() || !DriverRun.isRunning())) {
      return null;
    }
    Map<String, String> settings = name.equals(GIVEN) ? given : WORKERS;
    File file = new File(Worker.folder, name);
    try {
      if (!settings.equals(WRITTEN.put(name, settings))) {
        write(settings, file);
      }
      return file.toURI().toURL();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Hadoop's own writer is slow to start, and some versions cannot read all that it writes. */
  private static void write(Map<String, String> settings, File file) throws IOException {
    StringBuilder xml = new StringBuilder("<?xml version=\"1.1\"?><configuration>");
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      xml.append("<property><name>").append(escaped(setting.getKey())).append("</name><value>");
      xml.append(escaped(setting.getValue())).append("</value></property>");
    }
    try (OutputStream out = new FileOutputStream(file)) {
      out.write(xml.append("</configuration>").toString().getBytes("US-ASCII"));
    }
  }

  private static StringBuilder escaped(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      escaped.append("&#").append(text.codePointAt(at)).append(';');
    }
    return escaped;
  }

  /** Like {@code -D}, they outrank every XML file, and yield to what the driver itself sets. */
  static void addGivenTo(Configuration conf) {
    if (!DriverRun.isRunning()) {
      return;
    }
    for (Map.Entry<String, String> setting : given.entrySet()) {
      String[] sources = conf.getPropertySources(setting.getKey());
      if (sources == null || sources[sources.length - 1].contains(".xml")) {
        conf.set(setting.getKey(), setting.getValue(), GIVEN);
      }
    }
  }
}
