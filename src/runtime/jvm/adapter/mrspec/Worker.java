package mrspec;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.security.UserGroupInformation;

/** A JVM that serves mrspec's requests, one at a time. It knows nothing of specs or schedules. */
public final class Worker {
  private static final long WATCH_INTERVAL_MILLIS = 40;

  /** Its own scratch folder. */
  static File folder;

  /** Whether it serves specs, and not a real run. */
  static boolean isForSpecs;

  /** Whether every file system is a scratch folder. */
  static boolean playsFiles;

  /** Whether jobs go to Hadoop, and not to mrspec's engine. */
  static boolean usesHadoop;

  private Worker() {}

  /** Takes its folder, and then the words that {@code launch.rs} chooses. */
  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    folder = new File(arguments[0]);
    isForSpecs = Arrays.asList(arguments).contains("specs");
    playsFiles = Arrays.asList(arguments).contains("played-files");
    usesHadoop = Arrays.asList(arguments).contains("hadoop");

    Channel.open();
    Whereabouts.open();
    // Hadoop's own resources must be registered first, so that ours outrank them.
    JobConf.normalizeMemoryConfigValue(0);
    DefaultSettings.register();
    if (playsFiles) {
      Playground.takeOverFileSystems();
    }
    // Where this JDK and this Hadoop do not go together, it shows here.
    UserGroupInformation.getCurrentUser();
    JvmState.noteAsPristine();
    Thread watcher = new Thread(Worker::watch, "mrspec watcher");
    watcher.setDaemon(true);
    watcher.start();
    Channel.ask(Out.of(Protocol.DONE));
    // An answer to that means: end in good order, so that the JVM writes its class archive.
    System.exit(0);
  }

  /** Gives the reply. */
  static Out serve(int kind, In request) {
    Scene scene = Scene.enter(request);
    try {
      Out reply = Out.of(Protocol.DONE);
      dispatch(kind, request, reply);
      scene.rethrowInterruption();
      return reply;
    } catch (Throwable thrown) {
      return Failure.reply(scene.interruptionOr(thrown));
    } finally {
      scene.leave();
    }
  }

  private static void dispatch(int kind, In request, Out reply) throws Exception {
    if (kind == Protocol.DRIVE) {
      new DriverRun(request).run(reply);
    } else if (kind == Protocol.READ_FILE) {
      BinaryFiles.read(request.text(), reply);
    } else if (kind == Protocol.UNPACK_FILE) {
      BinaryFiles.unpack(request.text(), reply);
    } else if (kind == Protocol.SUSPICIONS) {
      Suspicions.take(reply);
    } else {
      SubmittedJob job = SubmittedJob.withId(request.number());
      try (TaskConf conf = job.lendConf()) {
        serveForJob(kind, request, conf, reply);
      }
    }
  }

  private static void serveForJob(int kind, In request, TaskConf conf, Out reply) throws Exception {
    switch (kind) {
      case Protocol.TASK:
        new Task(request, conf).run(reply);
        break;
      case Protocol.PLACE_KEYS:
        KeyPlaces.place(request, conf, reply);
        break;
      case Protocol.PARTITION:
        Partitions.choose(request, conf, reply);
        break;
      case Protocol.ENCODE:
        new Shuffle(conf).encodeTyped(request, reply);
        break;
      case Protocol.DECODE:
        new Shuffle(conf).decode(request, reply);
        break;
      case Protocol.SOURCES:
        Sources.list(request, conf, reply);
        break;
      case Protocol.SHAPES:
        Shapes.describe(conf, reply);
        break;
      default:
        throw new IllegalArgumentException("there is no request " + kind);
    }
  }

  private static void watch() {
    long turn = -1;
    try {
      while (true) {
        Thread.sleep(WATCH_INTERVAL_MILLIS);
        turn = Channel.reportIfStillAt(turn);
        DriverRun.wakeJobControl();
      }
    } catch (InterruptedException stopped) {
      throw end();
    }
  }

  /** For when mrspec has gone. It never returns. */
  static Error end() {
    FileUtil.fullyDelete(folder);
    Runtime.getRuntime().halt(0);
    return new AssertionError();
  }
}
