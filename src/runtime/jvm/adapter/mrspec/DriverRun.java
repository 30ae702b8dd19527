package mrspec;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import mrspec.Playground.Use;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** One run of a driver, from its {@code main} to its end. */
final class DriverRun {
  /** How far a spec's clock moves with each job, so that names made from it differ. */
  private static final long MILLIS_FOR_A_JOB = 1000;

  private static volatile DriverRun current;

  final Scene scene = Scene.current;

  /** Its jobs are only noted, and it is told that each succeeded and wrote nothing. */
  final boolean isRehearsal;

  /** The case runs one step or stage, so its settings win, and no output format is used. */
  final boolean isForOnePart;

  final Map<String, String> given;

  /** The name that tasks find each under, with its URI. */
  final Map<String, String> sideFiles;

  final Map<String, String> sideArchives;
  final String input;
  final String output;
  final NamedClasses namedClasses;
  final RealCluster realCluster;

  private final List<String> command;
  private int submitted;

  /** The jobs that the driver has not yet waited for, with their counters. */
  private final Map<Submission, Counters> running = new LinkedHashMap<>();

  /** Whether what it does may follow from its input, or from what its jobs give. */
  private boolean dependsOnData;

  private volatile Thread submitter;
  private volatile boolean isInSubmission;

  DriverRun(In request) {
    isRehearsal = request.flag();
    isForOnePart = request.flag();
    command = request.texts();
    namedClasses = new NamedClasses(request.namedTexts());
    given = request.namedTexts();
    sideFiles = request.namedTexts();
    sideArchives = request.namedTexts();
    input = request.text();
    output = request.text();
    realCluster = Worker.usesHadoop ? new RealCluster(request) : null;
  }

  static DriverRun current() {
    return current;
  }

  /** Whether the present request is a driver's, and not that of one of its tasks. */
  static boolean isRunning() {
    return isIn(Scene.current);
  }

  static boolean isIn(Scene scene) {
    DriverRun run = current;
    return run != null && run.scene == scene;
  }

  /** Null on the thread that runs tasks. */
  static DriverRun ofThisThread() {
    DriverRun run = current;
    return run == null || run.isInSubmission && run.submitter == Thread.currentThread()
        ? null
        : run;
  }

  void run(Out reply) throws Exception {
    current = this;
    try {
      Playground.strayChange = "";
      JvmState.reset();
      DefaultSettings.give(given);
      if (realCluster != null) {
        realCluster.setUp(this);
      }
      showSideFiles();
      runToItsEnd();
      for (Submission unawaited : new ArrayList<>(running.keySet())) {
        await(unawaited);
      }
      if (realCluster == null) {
        scene.files.closeFileSystems();
      }
      Suspicions.noteStatics(Suspicions.Kind.STATIC_OF_TASK);
      reply.flag(dependsOnData).text(Playground.strayChange);
    } finally {
      try {
        if (realCluster != null) {
          realCluster.finish(this);
        }
      } finally {
        current = null;
        JvmState.reset();
      }
    }
  }

  private void showSideFiles() throws IOException {
    Map<String, File> links = new LinkedHashMap<>();
    File[] atHome = new File(scene.files.root(), Playground.HOME).listFiles();
    for (File file : atHome == null ? new File[0] : atHome) {
      if (sideFiles.containsKey(file.getName()) || sideArchives.containsKey(file.getName())) {
        links.put(file.getName(), file);
      }
    }
    TaskFolder.show(links);
  }

  private void runToItsEnd() throws Exception {
    Set<Thread> threadsBefore = threads();
    try {
      callMain();
      // A JVM ends when its last thread does.
      for (Thread thread : threads()) {
        while (!threadsBefore.contains(thread)
            && !thread.isDaemon()
            && thread.isAlive()
            && !scene.isInterrupted()) {
          thread.join(1);
        }
      }
      scene.rethrowInterruption();
    } catch (Exception | Error thrown) {
      Throwable ending = scene.interruptionOr(thrown);
      int status = ending instanceof Interruption.Exit ? ((Interruption.Exit) ending).status : -1;
      if (!(ending instanceof Interruption.Enough || ending instanceof Interruption.Exit)) {
        throw thrown;
      }
      scene.forgetInterruption();
      if (ending instanceof Interruption.Exit && status != 0) {
        Interruption failure =
            new Interruption("it ended with the exit status " + status + afterWhat());
        failure.setStackTrace(ending.getStackTrace());
        throw failure;
      }
    }
  }

  private String afterWhat() {
    return submitted == 0 ? ", before it submitted any job" : ", though no job of its failed";
  }

  private static Set<Thread> threads() {
    Thread[] threads = new Thread[2 * Thread.activeCount() + 8];
    return new HashSet<>(Arrays.asList(threads).subList(0, Thread.enumerate(threads)));
  }

  private void callMain() throws Exception {
    if (command.isEmpty()) {
      namedClasses.submit(this);
      return;
    }
    Class<?> driver = ClassNames.find(command.get(0), "driver");
    String[] arguments = command.subList(1, command.size()).toArray(new String[0]);
    for (Method method : driver.getMethods()) {
      if (method.getName().equals("main")
          && Modifier.isStatic(method.getModifiers())
          && Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class})) {
        method.setAccessible(true);
        method.invoke(null, (Object) arguments);
        return;
      }
    }
    if (!Tool.class.isAssignableFrom(driver)) {
      throw Interruption.refuse(
          "`" + driver.getName() + "` has no `main` method, and is no Tool",
          "Name the class that `hadoop jar` is given. Or in place of `driver`, name the `mapper`"
              + " and `reducer`.");
    }
    Configuration conf = new Configuration();
    StandIns.exit(
        ToolRunner.run(conf, (Tool) ReflectionUtils.newInstance(driver, conf), arguments));
  }

  /** Has mrspec run the job's tasks. If one fails, the driver is stopped. */
  synchronized Submission submit(JobConf driversConf) throws Exception {
    scene.rethrowInterruption();
    Suspicions.noteStatics(Suspicions.Kind.STATIC_OF_DRIVER);
    Submission submission = new Submission(this, driversConf, submitted);
    submission.setUpOutput();
    submitted++;
    submitter = Thread.currentThread();
    JvmState driversState = new JvmState();
    TaskFolder.putAside();
    isInSubmission = true;
    In answer = Channel.ask(submission.question());
    isInSubmission = false;
    TaskFolder.bringBack();
    driversState.restore();
    if (!answer.flag()) {
      throw scene.interrupt(new Interruption.Enough());
    }
    running.put(submission, TaskCounters.read(answer));
    return submission;
  }

  /** A job's output appears only now, so that a driver which does not wait finds none. */
  synchronized Counters await(Submission submission) throws IOException {
    boolean dependedOnData = dependsOnData;
    submission.commitOutput();
    dependsOnData = dependedOnData;
    scene.chance.letTimePass(MILLIS_FOR_A_JOB);
    return running.remove(submission);
  }

  void noteSubmittedToHadoop() {
    submitter = Thread.currentThread();
    submitted++;
  }

  /** Most drivers see whether their input is there, and clear their output. */
  void noteFile(String path, Use use) {
    boolean isHarmless =
        path.equals(output) && submitted == 0 && use == Use.LOOK
            || path.equals(input) && use == Use.LOOK
            || Playground.isBelow(path, Playground.HOME) && use != Use.CHANGE && submitted == 0;
    boolean clearsOutput =
        path.equals(output)
            && submitted == 0
            && Reflection.isCalledFrom(PlayedFileSystem.class.getName(), "delete");
    dependsOnData |= !isHarmless && !clearsOutput;
  }

  void noteCountersRead() {
    dependsOnData |=
        !Reflection.isCalledFrom("org.apache.hadoop.mapreduce.Job", "monitorAndPrintJob");
  }

  /** JobControl sleeps five seconds between jobs. It takes an interrupt as the end of that. */
  static void wakeJobControl() {
    DriverRun run = current;
    Thread thread = run == null || run.isInSubmission ? null : run.submitter;
    if (thread != null && thread.getState() == Thread.State.TIMED_WAITING) {
      for (StackTraceElement frame : thread.getStackTrace()) {
        if (!frame.getClassName().equals(Thread.class.getName())) {
          if (frame.getClassName().endsWith(".jobcontrol.JobControl")) {
            thread.interrupt();
          }
          return;
        }
      }
    }
  }
}
