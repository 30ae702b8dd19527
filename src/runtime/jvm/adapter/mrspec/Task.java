package mrspec;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;

/** One map task, one run of the combiner, or one reduce task: all that both APIs share. */
final class Task {
  static final String CLUSTER_NAME = "mrspec";
  private static final String WORK_FOLDER = "mapreduce.task.output.dir";

  /** As in stage.rs. */
  enum Stage {
    MAP,
    COMBINE,
    REDUCE
  }

  /** Where a task's records go. */
  interface Writer {
    void write(Object key, Object value) throws IOException, InterruptedException;
  }

  /** The innermost: a combiner may run while its mapper waits. */
  static volatile Task current;

  /** Those of the last map task. */
  private static OwnClasses mappersClasses;

  final In request;
  final TaskConf conf;
  final Stage stage;
  final int number;
  final TaskAttemptID id;
  final TaskCounters counters = new TaskCounters();
  final Emitter emitter = new Emitter();

  /** The text files that a spec's task has opened, and whether each is still open. */
  final Map<String, Boolean> openedFiles = new LinkedHashMap<>();

  private final Scene scene = Scene.current;
  private final int step;
  private final int index;
  private final int reducers;
  private final int partitions;

  /** For a combiner, the partition that its records are in. */
  private final int firstPartition;

  /** The case tests this stage alone, so what it emits is shown, and not shuffled. */
  private final boolean isAlone;

  private OutputCommitter committer;

  Task(In request, TaskConf conf) {
    this.request = request;
    this.conf = conf;
    stage = Stage.values()[request.count()];
    step = request.count();
    number = request.count();
    index = request.count();
    conf.setForTask("mapreduce.job.maps", request.count());
    reducers = request.count();
    partitions = request.count();
    firstPartition = request.count();
    isAlone = request.flag();
    id =
        new TaskAttemptID(
            CLUSTER_NAME,
            step + 1,
            stage == Stage.REDUCE ? TaskType.REDUCE : TaskType.MAP,
            number,
            0);
  }

  void run(Out reply) throws Exception {
    Task outer = current;
    current = this;
    try {
      if (outer == null) {
        JvmState.reset();
        TaskFolder.show(CacheFiles.links(conf));
      }
      setOwnSettings();
      shareClassesWithMapper();
      moveOffRecords(Whereabouts.SETUP);
      boolean commits = scene.files.isComplete && stage != Stage.COMBINE;
      if (commits) {
        committer().setupTask(commitContext());
      }
      runByItsApi();
      requireClosedFiles();
      if (commits && committer.needsTaskCommit(commitContext())) {
        committer.commitTask(commitContext());
      }
      counters.write(emitter.finish(reply));
    } finally {
      current = outer;
    }
  }

  private void setOwnSettings() {
    String job = "_" + CLUSTER_NAME + "_" + padded(step + 1, 4);
    String task = job + (stage == Stage.REDUCE ? "_r_" : "_m_") + padded(number, 6);
    conf.setForTask("mapreduce.job.id", "job" + job);
    conf.setForTask("mapreduce.task.id", "task" + task);
    conf.setForTask("mapreduce.task.attempt.id", "attempt" + task + "_0");
    conf.setForTask("mapreduce.task.partition", number);
    conf.setForTask("mapreduce.task.ismap", stage != Stage.REDUCE);
    conf.setForTask(DefaultSettings.REDUCERS, reducers);
    // Until there is a committer, a task that writes there must still find a path.
    conf.setForTask(WORK_FOLDER, conf.get(OutputFormats.FOLDER, "/"));
  }

  /** Under the new API, a combiner runs only in its map task's JVM. The old one's may not. */
  private void shareClassesWithMapper() {
    if (stage == Stage.MAP) {
      mappersClasses = scene.loader();
    } else if (stage == Stage.COMBINE && !isAlone && conf.getCombinerClass() == null) {
      scene.borrow(mappersClasses);
      conf.setClassLoader(mappersClasses);
    }
  }

  private void requireClosedFiles() throws IOException {
    for (Map.Entry<String, Boolean> file : openedFiles.entrySet()) {
      if (file.getValue()) {
        String name = file.getKey().replaceFirst("(-[mr])?-\\d+$", "");
        throw new IOException(
            "it never closed its output `"
                + name
                + "`, so Hadoop would lose those records. Call `close` on the MultipleOutputs, in"
                + " `cleanup`");
      }
    }
  }

  /** As Hadoop's ids have it. Their own way to write themselves takes as long as a small task. */
  static String padded(int number, int digits) {
    String text = Integer.toString(number);
    return "000000".substring(0, Math.max(0, digits - text.length())) + text;
  }

  private void runByItsApi() throws Exception {
    if (stage == Stage.MAP) {
      MapInput input = new MapInput(this);
      if (conf.getUseNewMapper()) {
        new NewApiTask(this).map(input);
      } else {
        new OldApiTask(this).map(input);
      }
    } else if (stage == Stage.COMBINE ? conf.getCombinerClass() == null : conf.getUseNewReducer()) {
      new NewApiTask(this).reduce(new SortedInput(this));
    } else {
      new OldApiTask(this).reduce(new SortedInput(this));
    }
  }

  TaskAttemptContext commitContext() {
    return new Committers.Context(conf, id);
  }

  OutputCommitter committer() throws IOException, InterruptedException {
    scene.files.requireComplete();
    if (committer == null) {
      // The old API's committer would take this for its answer.
      conf.unsetForTask(WORK_FOLDER);
      committer = Committers.of(conf, commitContext());
      Object workFolder = OutputFormats.workFolder(committer, commitContext());
      conf.setForTask(
          WORK_FOLDER, workFolder == null ? conf.get(OutputFormats.FOLDER, "/") : workFolder);
    }
    return committer;
  }

  /** Whether its records go to the job's output format. */
  boolean writesOutput() {
    return stage == Stage.REDUCE || stage == Stage.MAP && reducers == 0;
  }

  /** The writer for a task that does not write output. */
  Writer shuffleWriter() throws Exception {
    Shuffle shuffle = new Shuffle(conf);
    if (isAlone) {
      return counted((key, value) -> shuffle.show(key, value, emitter));
    }
    Partitions chooser = new Partitions(conf, partitions, index);
    return counted((key, value) -> shuffle.emit(key, value, chooser, firstPartition, emitter));
  }

  /** The writer that passes records to {@code format}'s, and shows them if that does not. */
  Writer outputWriter(Writer format) {
    String shownAs = OutputFormats.shownAs(conf);
    if (shownAs == null) {
      return counted(format);
    }
    return counted(
        (key, value) -> {
          format.write(key, value);
          emitter.output(shownAs, key, value, "\t");
        });
  }

  private Writer counted(Writer writer) {
    TaskCounter[] byStage = {
      TaskCounter.MAP_OUTPUT_RECORDS,
      TaskCounter.COMBINE_OUTPUT_RECORDS,
      TaskCounter.REDUCE_OUTPUT_RECORDS
    };
    Counter emitted = counters.getCounter(byStage[stage.ordinal()]);
    return (key, value) -> {
      writer.write(key, value);
      emitted.increment(1);
    };
  }

  Counter takenCounter() {
    TaskCounter[] byStage = {
      TaskCounter.MAP_INPUT_RECORDS,
      TaskCounter.COMBINE_INPUT_RECORDS,
      TaskCounter.REDUCE_INPUT_RECORDS
    };
    return counters.getCounter(byStage[stage.ordinal()]);
  }

  /** {@code identity} stands for the record whichever task gets it. {@code key} may be null. */
  void moveToRecord(long position, long identity, Object key) {
    emitter.moveTo(Whereabouts.FIRST_RECORD + position, key);
    scene.chance.moveTo(
        Chance.mix(
            placeOfStage(), stage == Stage.COMBINE ? Chance.mix(identity, index) : identity));
  }

  void moveOffRecords(long moment) {
    emitter.moveTo(moment, null);
    scene.chance.moveTo(Chance.mix(Chance.mix(placeOfStage(), -1 - moment), index));
  }

  private long placeOfStage() {
    return Chance.mix(Chance.mix(1, step), stage.ordinal());
  }
}
