package mrspec;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.Progressable;

/**
 * The writer of the formats that a spec's job gets in place of its own. A line of text does not say
 * what the record was, and a table is not to be touched, so mrspec is shown the records.
 */
public final class Captured<K, V> extends RecordWriter<K, V>
    implements org.apache.hadoop.mapred.RecordWriter<K, V> {
  /** With a table's name after it, or with nothing for the main output. As in emitted.rs. */
  static final String NOT_A_FILE = "table:";

  static final String WRITES_FILES = "mrspec.output.writes.files";
  static final String IS_ONE_PART = "mrspec.output.one.part";
  static final String NEEDS_TO_STRING = "mrspec.output.needs.tostring";

  /** On real Hadoop, the folder where tasks leave what they would have shown. */
  static final String FOLDER = "mrspec.output.captures";

  private final Configuration conf;
  private final String file;
  private final String separator;
  private final boolean isText;
  private final boolean needsToString;
  private final Out kept;
  private final Out scratch = new Out();
  private RecordWriter<K, V> ofNewApi;
  private org.apache.hadoop.mapred.RecordWriter<K, V> ofOldApi;

  /** {@code file} is null where each record's key names its table. */
  private Captured(Configuration conf, String file) {
    this.conf = conf;
    this.file = file;
    isText = file != null && !file.startsWith(NOT_A_FILE);
    separator = isText ? conf.get("mapreduce.output.textoutputformat.separator", "\t") : "\t";
    needsToString = isText && conf.getBoolean(NEEDS_TO_STRING, false);
    kept = conf.get(FOLDER) == null ? null : new Out();
  }

  /** Where no file is written, this stands in for what the file system would refuse. */
  private void noteOpened() throws IOException {
    if (kept != null) {
      return;
    }
    Map<String, Boolean> opened = Task.current.openedFiles;
    boolean isMain = opened.isEmpty() && (file.equals("part-r-00000") || file.startsWith("part-0"));
    if (!isMain && !conf.getBoolean(IS_ONE_PART, false)) {
      Scene.current.files.requireComplete();
    }
    // A name that is no path fails here.
    String path = isMain ? file : new Path(file).toString();
    if (opened.put(file, true) != null) {
      throw new FileAlreadyExistsException("the task opened its output " + path + " twice");
    }
  }

  private static <K, V> Captured<K, V> ofTable(Configuration conf) {
    String table = conf.get("hbase.mapred.outputtable");
    boolean isOfDatabase = conf.get("mapreduce.jdbc.output.table.name") != null;
    return new Captured<>(
        conf, table == null && !isOfDatabase ? null : NOT_A_FILE + (table == null ? "" : table));
  }

  @Override
  public void write(K key, V value) throws IOException {
    if (needsToString) {
      requireToString(key);
      requireToString(value);
    }
    try {
      if (ofNewApi != null) {
        ofNewApi.write(repeatable(key), repeatable(value));
      } else if (ofOldApi != null) {
        ofOldApi.write(repeatable(key), repeatable(value));
      }
    } catch (InterruptedException interrupted) {
      throw new IOException(interrupted);
    }
    String name = file == null ? NOT_A_FILE + Optionals.plainIfOfHbase(key) : file;
    boolean isOfHbase = name.startsWith(NOT_A_FILE) && !name.equals(NOT_A_FILE);
    Object shownKey = isOfHbase ? Optionals.rowOf(value) : key;
    if (kept == null) {
      Task.current.emitter.output(name, shownKey, value, separator);
    } else {
      Emitter.writeOutput(kept.number(Protocol.OUTPUT), scratch, name, shownKey, value, separator);
    }
  }

  /** What stands in for Object's toString, so that a file's text is the same on every run. */
  @SuppressWarnings("unchecked")
  private static <T> T repeatable(T side) {
    return side != null && Reflection.lacksOwn(side.getClass(), "toString")
        ? (T) Values.text(side)
        : side;
  }

  private static void requireToString(Object side) throws IOException {
    if (side != null && Reflection.lacksOwn(side.getClass(), "toString")) {
      String name = side.getClass().getName();
      throw new IOException(
          name
              + " has no toString method, so TextOutputFormat would write it as "
              + name
              + "@ and a random number. Add one, or choose another output format");
    }
  }

  @Override
  public void close(TaskAttemptContext context) throws IOException, InterruptedException {
    if (ofNewApi != null) {
      ofNewApi.close(context);
    }
    finish();
  }

  @Override
  public void close(Reporter reporter) throws IOException {
    if (ofOldApi != null) {
      ofOldApi.close(reporter);
    }
    finish();
  }

  private void finish() throws IOException {
    if (kept == null && isText) {
      Task.current.openedFiles.put(file, false);
    } else if (kept != null) {
      Path path =
          new Path(
              conf.get(FOLDER),
              conf.get("mapreduce.task.id")
                  + "-"
                  + Integer.toHexString(String.valueOf(file).hashCode()));
      try (OutputStream out = path.getFileSystem(conf).create(path)) {
        out.write(kept.bytes, 0, kept.length);
      }
    }
  }

  /** For the new API's TextOutputFormat. */
  public static final class Text<K, V> extends TextOutputFormat<K, V> {
    public Text() {}

    @Override
    public RecordWriter<K, V> getRecordWriter(TaskAttemptContext context)
        throws IOException, InterruptedException {
      Captured<K, V> writer =
          new Captured<>(context.getConfiguration(), getOutputName(context) + "-r-00000");
      writer.noteOpened();
      if (context.getConfiguration().getBoolean(WRITES_FILES, true)) {
        writer.ofNewApi = super.getRecordWriter(context);
      }
      return writer;
    }
  }

  /** For the old API's. */
  public static final class OldText<K, V> extends org.apache.hadoop.mapred.TextOutputFormat<K, V> {
    public OldText() {}

    @Override
    public org.apache.hadoop.mapred.RecordWriter<K, V> getRecordWriter(
        FileSystem files, JobConf conf, String name, Progressable progress) throws IOException {
      Captured<K, V> writer = new Captured<>(conf, name);
      writer.noteOpened();
      if (conf.getBoolean(WRITES_FILES, true)) {
        writer.ofOldApi = super.getRecordWriter(files, conf, name, progress);
      }
      return writer;
    }
  }

  /** For the new API's formats that write to HBase or a database. */
  public static final class Table<K, V> extends NullOutputFormat<K, V> {
    public Table() {}

    @Override
    public RecordWriter<K, V> getRecordWriter(TaskAttemptContext context) {
      return ofTable(context.getConfiguration());
    }
  }

  /** For the old API's. */
  public static final class OldTable<K, V>
      extends org.apache.hadoop.mapred.lib.NullOutputFormat<K, V> {
    public OldTable() {}

    @Override
    public org.apache.hadoop.mapred.RecordWriter<K, V> getRecordWriter(
        FileSystem files, JobConf conf, String name, Progressable progress) {
      return ofTable(conf);
    }
  }
}
