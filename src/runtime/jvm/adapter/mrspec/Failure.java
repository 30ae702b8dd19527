package mrspec;

import java.io.EOFException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;

/** What was thrown, as a reply: its kind, its message, the job's own frames, and what to do. */
final class Failure {
  /** As in protocol.rs. */
  private enum Kind {
    JOB,
    NO_SUCH_REDUCER,
    SETUP,
    OUT_OF_MEMORY,
    NEEDS_FILES
  }

  private static final int MOST_FRAMES = 12;
  private static final int MOST_CAUSES = 8;
  private static final String[] NOT_THE_JOBS = {
    "mrspec.", "java.", "javax.", "jdk.", "sun.", "com.sun."
  };

  private final List<Throwable> chain = new ArrayList<>();
  private final Throwable root;
  private Kind kind = Kind.JOB;
  private String message;
  private String help = "";

  private Failure(Throwable thrown) {
    for (; thrown != null && chain.size() < MOST_CAUSES; thrown = thrown.getCause()) {
      if (!onlyWraps(thrown)) {
        chain.add(thrown);
      }
    }
    root = chain.get(chain.size() - 1);
    List<String> lines = new ArrayList<>();
    for (Throwable link : chain) {
      boolean repeats =
          link.getMessage() != null
              && lines.stream().anyMatch(line -> line.endsWith(link.getMessage()));
      if (!repeats) {
        lines.add(inWords(link));
      }
    }
    message = String.join("\ncaused by ", lines);
  }

  static Out reply(Throwable thrown) {
    Whereabouts.settleKey();
    Failure failure = new Failure(thrown);
    failure.classifyAsSetup();
    if (failure.kind == Kind.JOB) {
      failure.adviseOnJobsError();
    }
    return Out.of(Protocol.FAILED)
        .number(failure.kind.ordinal())
        .text(failure.message)
        .text(failure.help)
        .text(failure.frames());
  }

  private static boolean onlyWraps(Throwable thrown) {
    Throwable cause = thrown.getCause();
    return cause != null
        && (thrown instanceof InvocationTargetException
            || thrown instanceof UndeclaredThrowableException
            || cause.toString().equals(thrown.getMessage()));
  }

  private static String inWords(Throwable thrown) {
    if (thrown instanceof Interruption) {
      return thrown.getMessage();
    }
    String name = thrown.getClass().getSimpleName();
    // The JVM's note on class loaders differs from run to run.
    return thrown.getMessage() == null
        ? name
        : name + ": " + thrown.getMessage().replaceFirst(" \\(.* module .* loader .*", "");
  }

  private void classifyAsSetup() {
    if (root instanceof Interruption.NeedsFiles) {
      kind = Kind.NEEDS_FILES;
    } else if (root instanceof Interruption.Refusal) {
      blameSetup(((Interruption.Refusal) root).help);
    } else if (root instanceof OutOfMemoryError) {
      kind = Kind.OUT_OF_MEMORY;
    } else if (message.contains(DefaultSettings.NO_HBASE)) {
      message = "it connects to HBase, which a spec never does";
      blameSetup(
          "Write rows through TableOutputFormat. To test a mapper that reads a table, give it"
              + " records under `input`.");
    } else if (root instanceof ClassNotFoundException) {
      blameSetup(
          "Add what holds that class to `java` in the job file, or to the project's dependencies.");
    } else if (root instanceof NoSuchMethodException && message.contains("<init>")) {
      blameSetup(
          "Hadoop makes this class by its constructor with no arguments. Add one, and if the class"
              + " is inside another, declare it `static`.");
    } else if (root instanceof UnsupportedClassVersionError) {
      blameSetup("Set JAVA_HOME to a JDK that is as new as the one that compiled it.");
    } else if (root instanceof IncompatibleClassChangeError) {
      blameSetup(
          "The class was compiled against another version of a library. Give `java` the sources, or"
              + " that version.");
    } else if (message.matches("(?s).*(native-hadoop|native \\w+ library).*")) {
      blameSetup(
          "This Hadoop has that codec only in its native library. Use Hadoop 3.4 or later, or give"
              + " MRSPEC_JAVA_OPTS a `-Djava.library.path`.");
    } else if (message.contains("not a SequenceFile")) {
      blameSetup(
          "This job reads a SequenceFile. Give the case its records under `input`, as `key:"
              + " value`.");
    } else if (message.startsWith("InvalidInputException")) {
      blameSetup(
          "If the driver has its paths built in, set `input_path` in the job file. The names in"
              + " `input_files` are below it.");
    }
  }

  private void blameSetup(String advice) {
    kind = Kind.SETUP;
    help = advice;
  }

  private void adviseOnJobsError() {
    if (message.contains(Partitions.ILLEGAL)) {
      kind = Kind.NO_SUCH_REDUCER;
    } else if (message.contains("Type mismatch in")
        || message.matches("(?s).*wrong (key|value) class.*")) {
      help =
          "A mapper and its combiner must emit exactly the job's map output classes. Mend the class"
              + " that is emitted, or name it: by `setMapOutputKeyClass` and"
              + " `setMapOutputValueClass` in a driver, or by `mapreduce.map.output.key.class` and"
              + " `mapreduce.map.output.value.class` in `config`.";
    } else if (root instanceof ClassCastException
        && message.contains("LongWritable cannot be cast")) {
      help =
          "A mapper of text files gets a LongWritable and a Text. For other types, choose an input"
              + " format such as KeyValueTextInputFormat, or give the case records as `key:"
              + " value`.";
    } else if (root instanceof ClassCastException && message.contains("org.apache.hadoop.io.")) {
      help = "The types that one stage emits must be those that the next is declared to take.";
    } else if (root instanceof EOFException && frames().contains(".readFields(")) {
      help =
          "`write` and `readFields` disagree: `readFields` reads more than `write` wrote. Make them"
              + " handle the same fields, in the same order and with the same types.";
    }
  }

  private String frames() {
    for (int index = chain.size() - 1; index >= 0; index--) {
      String frames = ownFrames(chain.get(index).getStackTrace());
      if (!frames.isEmpty()) {
        return frames;
      }
    }
    return "";
  }

  /** The frames in the job's code and its libraries, one to a line. */
  static String ownFrames(StackTraceElement[] stack) {
    List<String> lines = new ArrayList<>();
    for (StackTraceElement frame : stack) {
      String owner = frame.getClassName();
      // What lies below is an outer request: the driver, or the mapper around a combiner.
      if (owner.equals(Worker.class.getName()) || lines.size() == MOST_FRAMES) {
        break;
      }
      if (isTheJobs(owner)) {
        String line = frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : "";
        lines.add(
            "at " + owner + "." + frame.getMethodName() + "(" + frame.getFileName() + line + ")");
      }
    }
    return String.join("\n", lines);
  }

  private static boolean isTheJobs(String className) {
    for (String start : NOT_THE_JOBS) {
      if (className.startsWith(start)) {
        return false;
      }
    }
    Scene scene = Scene.current;
    return !className.startsWith("org.apache.hadoop.")
        || scene != null && scene.classPath.holds(className);
  }
}
