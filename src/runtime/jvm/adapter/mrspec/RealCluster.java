package mrspec;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/** Passes a driver's jobs on to Hadoop, and tells mrspec how each ended. */
final class RealCluster {
  private final String jobJar;
  private final List<String> libraries;

  /** On the cluster's file system, for the files of the playground. Empty if there is no need. */
  private final String work;

  /** A folder on this machine, for what a spec's tasks would have shown. */
  private final String captures;

  private final List<Running> jobs = new ArrayList<>();
  private FileSystem files;

  private static final class Running {
    ClientProtocol client;
    JobConf conf;
    JobID id;
    JobStatus status;
    Counters counters;
    List<String> declaredOutputs;
  }

  RealCluster(In request) {
    jobJar = request.text();
    libraries = request.texts();
    work = request.text();
    captures = request.text();
  }

  static void addSettings(Map<String, String> settings) {
    // The client would look only every five seconds.
    settings.put("mapreduce.client.completion.pollinterval", "100");
    settings.put("mapreduce.client.progressmonitor.pollinterval", "100");
    if (Worker.playsFiles) {
      settings.put("mapreduce.framework.name", "local");
      settings.put(
          "mapreduce.jobtracker.staging.root.dir", new File(Worker.folder, "staging").getPath());
    }
  }

  void setUp(DriverRun run) throws IOException {
    if (work.isEmpty()) {
      if (!Worker.isForSpecs && !run.output.isEmpty()) {
        requireAbsent(new Path(run.output));
      }
      return;
    }
    files = new Path(work).getFileSystem(new Configuration());
    files.copyFromLocalFile(new Path(run.scene.files.root().toURI()), new Path(work));
    if (Worker.isForSpecs) {
      files.setWorkingDirectory(new Path(work + Playground.HOME));
    }
  }

  /** Many drivers would delete it. */
  private static void requireAbsent(Path output) throws IOException {
    if (output.getFileSystem(new Configuration()).exists(output)) {
      throw Interruption.refuse(
          "the output `" + output + "` already exists", "Remove it, or name another.");
    }
  }

  ClientProtocol connect(DriverRun run, Configuration conf, boolean isSubmitting)
      throws IOException {
    Running job = new Running();
    if (isSubmitting) {
      prepare(run, job, (JobConf) conf);
    }
    for (ClientProtocolProvider provider : ServiceLoader.load(ClientProtocolProvider.class)) {
      if (job.client == null && !(provider instanceof PlayedCluster)) {
        job.client = provider.create(conf);
      }
    }
    if (job.client == null) {
      throw Interruption.refuse(
          "Hadoop has no client for the framework `" + conf.get("mapreduce.framework.name") + "`",
          "Add hadoop-mapreduce-client-jobclient to Hadoop's class path.");
    }
    return PlayedCluster.proxy(
        (proxy, method, arguments) -> {
          try {
            Object result = method.invoke(job.client, arguments);
            if (method.getName().equals("submitJob")) {
              job.id = (JobID) arguments[0];
              jobs.add(job);
              run.noteSubmittedToHadoop();
            }
            return result;
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
        });
  }

  private void prepare(DriverRun run, Running job, JobConf conf) throws IOException {
    DefaultSettings.addGivenTo(conf);
    CacheFiles.register(run, conf);
    OutputFormats formats = new OutputFormats(conf);
    if (Worker.isForSpecs) {
      formats.capture(run);
      conf.unset(OutputFormats.SHOWN_AS);
      conf.set(
          Captured.FOLDER,
          (work.isEmpty() ? "file:" + captures : work + "/captures")
              + "/"
              + Task.padded(jobs.size(), 5));
      conf.setSpeculativeExecution(false);
      conf.setMaxMapAttempts(1);
      conf.setMaxReduceAttempts(1);
    }
    if (Worker.playsFiles) {
      conf.set("mapreduce.framework.name", "local");
    }
    if (conf.get("mapreduce.framework.name", "local").equals("local")) {
      conf.unset("tmpjars");
    } else {
      conf.setJar(jobJar);
      List<String> jars = new ArrayList<>(conf.getStringCollection("tmpjars"));
      libraries.forEach(jar -> jars.add(new File(jar).toURI().toString()));
      conf.set("tmpjars", String.join(",", jars));
    }
    job.conf = conf;
    job.declaredOutputs = formats.declaredNames();
  }

  /** Tells mrspec of each job, and fetches what a spec's jobs wrote. */
  void finish(DriverRun run) throws IOException, InterruptedException {
    try {
      for (Running job : jobs) {
        while (!(job.status = job.client.getJobStatus(job.id)).isJobComplete()) {
          Thread.sleep(100);
        }
        job.counters = job.client.getJobCounters(job.id);
        Channel.ask(news(job));
      }
      if (files != null && Worker.isForSpecs) {
        fetch("/mrspec", new File(run.scene.files.root(), "mrspec"));
        fetch("/captures", new File(captures));
      }
    } finally {
      if (files != null) {
        files.delete(new Path(work), true);
      }
    }
  }

  private Out news(Running job) throws IOException, InterruptedException {
    boolean hasSucceeded = job.status.getState() == JobStatus.State.SUCCEEDED;
    Out news =
        Out.of(Protocol.ENDED_ON_HADOOP)
            .flag(hasSucceeded)
            .text(hasSucceeded ? "" : diagnostics(job));
    String output = job.conf.get(OutputFormats.FOLDER, "");
    news.text(
        output.isEmpty()
            ? ""
            : new Path(new Path(Playground.HOME), output).toUri().getPath().replace(work, ""));
    news.flag(job.conf.getNumReduceTasks() == 0).texts(job.declaredOutputs);
    for (CounterGroup group : job.counters == null ? new Counters() : job.counters) {
      for (Counter counter : group) {
        TaskCounters.write(group.getName(), counter, news);
      }
    }
    return news;
  }

  /** What YARN knows of the tasks that failed. The local runner only logs it. */
  private static String diagnostics(Running job) throws IOException, InterruptedException {
    List<String> lines = new ArrayList<>();
    for (TaskCompletionEvent event : job.client.getTaskCompletionEvents(job.id, 0, 100)) {
      if (event.getStatus() != TaskCompletionEvent.Status.SUCCEEDED) {
        lines.addAll(Arrays.asList(job.client.getTaskDiagnostics(event.getTaskAttemptId())));
      }
    }
    lines.add(String.valueOf(job.status.getFailureInfo()));
    return String.join("\n", lines);
  }

  private void fetch(String remote, File local) throws IOException {
    PlayedFileSystem.deleteTree(local);
    if (files.exists(new Path(work + remote))) {
      files.copyToLocalFile(false, new Path(work + remote), new Path(local.toURI()), true);
    }
  }
}
