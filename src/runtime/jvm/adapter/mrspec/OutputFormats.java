package mrspec;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/** A job's output formats: its main one and those of its named outputs. */
final class OutputFormats {
  static final String NEW_FORMAT = "mapreduce.job.outputformat.class";
  static final String OLD_FORMAT = "mapred.output.format.class";
  static final String FOLDER = "mapreduce.output.fileoutputformat.outputdir";
  private static final String BEHIND_LAZY = "mapreduce.output.lazyoutputformat.outputformat";
  private static final String OLD_TEXT = "org.apache.hadoop.mapred.TextOutputFormat";

  /** Set if the job's own format has the records, and so mrspec must be shown them besides. */
  static final String SHOWN_AS = "mrspec.output.shown.as";

  private final JobConf conf;
  private boolean areAllCaptured = true;

  OutputFormats(JobConf conf) {
    this.conf = conf;
  }

  static boolean isNewApi(JobConf conf) {
    return conf.getNumReduceTasks() == 0 ? conf.getUseNewMapper() : conf.getUseNewReducer();
  }

  @SuppressWarnings("unchecked")
  static OutputFormat<Object, Object> newFormat(JobConf conf) {
    return (OutputFormat<Object, Object>)
        ReflectionUtils.newInstance(conf.getClass(NEW_FORMAT, TextOutputFormat.class), conf);
  }

  void checkSpecs(JobContext context) throws IOException, InterruptedException {
    if (isNewApi(conf)) {
      newFormat(conf).checkOutputSpecs(context);
    } else {
      conf.getOutputFormat().checkOutputSpecs(FileSystem.get(conf), conf);
    }
  }

  /** Where a task writes until it is committed. Null if its committer does not say. */
  static Object workFolder(OutputCommitter committer, TaskAttemptContext context)
      throws IOException {
    if (committer instanceof org.apache.hadoop.mapred.FileOutputCommitter) {
      return ((org.apache.hadoop.mapred.FileOutputCommitter) committer)
          .getTaskAttemptPath((org.apache.hadoop.mapred.TaskAttemptContext) context);
    }
    return committer instanceof FileOutputCommitter
        ? ((FileOutputCommitter) committer).getWorkPath()
        : null;
  }

  /** For a spec: puts {@link Captured} formats in the place of those for text and for servers. */
  void capture(DriverRun run) {
    boolean isNew = isNewApi(conf);
    String main = isNew ? NEW_FORMAT : OLD_FORMAT;
    conf.setIfUnset(main, isNew ? TextOutputFormat.class.getName() : OLD_TEXT);
    if (conf.get(main).endsWith(".LazyOutputFormat") && conf.get(BEHIND_LAZY) != null) {
      main = BEHIND_LAZY;
    }
    if (!replace(main, run)) {
      boolean hasFiles = conf.get(FOLDER) != null;
      conf.set(SHOWN_AS, hasFiles ? "part" : Captured.NOT_A_FILE);
    }
    for (String setting : conf.getValByRegex("\\.namedOutput\\.[^.]+\\.format$").keySet()) {
      replace(setting, run);
    }
    conf.setBoolean(
        Captured.NEEDS_TO_STRING, !run.isForOnePart && !run.namedClasses.leavesOutputOpen());
    conf.setBoolean(Captured.WRITES_FILES, !run.isRehearsal);
    conf.setBoolean(Captured.IS_ONE_PART, run.isForOnePart);
    areAllCaptured &= !conf.getBoolean("mapreduce.output.fileoutputformat.compress", false);
    areAllCaptured &= conf.get("mapred.output.committer.class") == null;
  }

  /** False if the job's own format stays. */
  private boolean replace(String setting, DriverRun run) {
    Class<?> format = conf.getClass(setting, null);
    boolean isNew = OutputFormat.class.isAssignableFrom(format);
    if (writesToServer(format)) {
      conf.set(setting, (isNew ? Captured.Table.class : Captured.OldTable.class).getName());
    } else if (format == TextOutputFormat.class
        || format.getName().equals(OLD_TEXT)
        || run.isForOnePart) {
      conf.set(setting, (isNew ? Captured.Text.class : Captured.OldText.class).getName());
      areAllCaptured &= conf.get(FOLDER) != null;
    } else if (!format.getName().matches("org\\.apache\\.hadoop\\..*\\.NullOutputFormat")) {
      areAllCaptured = false;
      return false;
    }
    return true;
  }

  private static boolean writesToServer(Class<?> format) {
    return format != null
        && (format
                .getName()
                .matches("org\\.apache\\.hadoop\\..*\\.(Table|MultiTable|DB)OutputFormat")
            || writesToServer(format.getSuperclass()));
  }

  boolean areAllCaptured() {
    return areAllCaptured;
  }

  /** Null if nothing is to be shown besides what the format does. */
  static String shownAs(JobConf conf) {
    return conf.get(SHOWN_AS);
  }

  /** The named outputs that the job is known to have, whether or not it writes to them. */
  List<String> declaredNames() {
    List<String> names = new ArrayList<>();
    for (Map.Entry<String, String> list :
        conf.getValByRegex(
                "^(mapreduce\\.multipleoutputs|mo\\.namedOutputs|avro\\.mapreduce\\.multipleoutputs|hbase\\.mapred\\.outputtable)$")
            .entrySet()) {
      for (String name : list.getValue().trim().split(" +")) {
        names.add(name);
      }
    }
    return names;
  }
}
