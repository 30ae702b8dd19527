package mrspec;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** A job that a driver has submitted: what mrspec is told of it, and its output's start and end. */
final class Submission {
  /** The settings that mrspec's engine goes by. */
  private static final String[] FOR_THE_ENGINE = {
    "textinputformat.record.delimiter",
    "mapreduce.input.linerecordreader.line.maxlength",
    "mapreduce.input.fileinputformat.split.minsize",
    "mapreduce.input.fileinputformat.split.maxsize",
    "mapreduce.job.counters.max",
    "mapreduce.job.counters.groups.max"
  };

  private final DriverRun run;
  private final JobConf conf;
  private final int number;
  private final OutputFormats formats;

  /** The settings are taken before the formats are asked, as they are on a cluster. */
  private final Out settings;

  private OutputCommitter committer;

  Submission(DriverRun run, JobConf conf, int number) throws IOException {
    this.run = run;
    this.conf = conf;
    this.number = number;
    conf.setClassLoader(run.scene.loader());
    DefaultSettings.addGivenTo(conf);
    if (run.isForOnePart) {
      run.given.forEach(conf::set);
    }
    CacheFiles.register(run, conf);
    formats = new OutputFormats(conf);
    if (Worker.isForSpecs) {
      formats.capture(run);
      // Under version 2, a task's files would appear before the driver has waited for the job.
      conf.setInt("mapreduce.fileoutputcommitter.algorithm.version", 1);
    }
    settings = settingsOfTasks();
  }

  /** The XML that carries them to tasks loses those with no value. */
  private Out settingsOfTasks() {
    Map<String, String> sorted = new TreeMap<>();
    for (Map.Entry<String, String> setting : conf) {
      if (!setting.getValue().isEmpty()) {
        sorted.put(setting.getKey(), setting.getValue());
      }
    }
    return written(sorted);
  }

  private static Out written(Map<String, String> entries) {
    Out out = new Out().number(entries.size());
    entries.forEach((name, value) -> out.text(name).text(value));
    return out;
  }

  Out question() {
    Out question = Out.of(Protocol.SUBMIT).chunk(settings).append(written(settingsForEngine()));
    question.flag(
        conf.get("mapreduce.job.combine.class", conf.get("mapred.combiner.class")) != null);
    question.flag(Partitions.isOwn(conf)).flag(Shuffle.needsRanks(conf));
    question.number(Sources.kindOf(conf, Sources.formatName(conf)).ordinal());
    question.flag(needsNoFiles()).text(pathOf(conf.get(OutputFormats.FOLDER)));
    return question.texts(formats.declaredNames());
  }

  private Map<String, String> settingsForEngine() {
    Map<String, String> chosen = new TreeMap<>();
    for (String name : FOR_THE_ENGINE) {
      if (!conf.get(name, "").isEmpty()) {
        chosen.put(name, conf.get(name));
      }
    }
    String reducers = conf.get(DefaultSettings.REDUCERS, DefaultSettings.REDUCERS_LEFT_OPEN);
    if (!reducers.equals(DefaultSettings.REDUCERS_LEFT_OPEN)) {
      chosen.put(DefaultSettings.REDUCERS, Integer.toString(conf.getNumReduceTasks()));
    }
    return chosen;
  }

  /** Whether it reads just the driver's input, and writes just its output, as plain records. */
  private boolean needsNoFiles() {
    List<String> inputs = new ArrayList<>();
    for (Path folder : org.apache.hadoop.mapred.FileInputFormat.getInputPaths(conf)) {
      inputs.add(folder.toUri().getPath());
    }
    boolean readsAllInput =
        String.join(",", inputs).equals(run.input)
            && conf.get("mapreduce.input.pathFilter.class") == null;
    return readsAllInput
        && pathOf(conf.get(OutputFormats.FOLDER)).equals(run.output)
        && formats.areAllCaptured();
  }

  private static String pathOf(String uri) {
    return uri == null || uri.isEmpty()
        ? ""
        : new Path(new Path(Playground.HOME), uri).toUri().getPath();
  }

  private TaskAttemptContextImpl context() {
    JobID job = new JobID(Task.CLUSTER_NAME, number + 1);
    return new TaskAttemptContextImpl(
        conf, new TaskAttemptID(job.getJtIdentifier(), job.getId(), TaskType.MAP, 0, 0));
  }

  private JobContext jobContext() {
    return new Committers.Context(conf, context().getTaskAttemptID()).getJobContext();
  }

  void setUpOutput() throws Exception {
    if (run.isRehearsal) {
      return;
    }
    formats.checkSpecs(jobContext());
    committer = Committers.of(conf, context());
    committer.setupJob(jobContext());
  }

  void commitOutput() throws IOException {
    String folder = conf.get(OutputFormats.FOLDER);
    if (committer != null) {
      committer.commitJob(jobContext());
    } else if (folder != null && run.isForOnePart) {
      // On its way to a later step, a driver may read what this one wrote.
      Path part = new Path(folder, OutputFormats.isNewApi(conf) ? "part-r-00000" : "part-00000");
      part.getFileSystem(conf).create(part).close();
    }
  }
}
