package mrspec;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.security.authorize.AccessControlList;

/** The first cluster that Hadoop's client finds, whatever framework the driver asks for. */
public final class PlayedCluster extends ClientProtocolProvider {
  /** The present driver's jobs: those that it has not yet asked about, and the others. */
  private static final Map<JobID, Submission> RUNNING = new HashMap<>();

  private static final Map<JobID, Counters> FINISHED = new HashMap<>();

  private static DriverRun owner;
  private static int jobs;

  public PlayedCluster() {}

  @Override
  public ClientProtocol create(Configuration conf) throws IOException {
    if (Worker.folder == null) {
      // This is a node of a real cluster, which was given the adapter's jar.
      return null;
    }
    if (!DriverRun.isRunning()) {
      throw new IOException("mrspec cannot run a job that a task submits");
    }
    DriverRun run = DriverRun.current();
    if (owner != run) {
      owner = run;
      jobs = 0;
      RUNNING.clear();
      FINISHED.clear();
    }
    boolean isSubmitting = Reflection.isCalledFrom("org.apache.hadoop.mapreduce.Job", "submit");
    if (run.realCluster != null) {
      return run.realCluster.connect(run, conf, isSubmitting);
    }
    return proxy(new Client(run, isSubmitting ? new Disarmed((JobConf) conf) : null));
  }

  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration conf) throws IOException {
    return create(conf);
  }

  @Override
  public void close(ClientProtocol client) {}

  /** ClientProtocol's methods differ from one version of Hadoop to another. */
  static ClientProtocol proxy(InvocationHandler handler) {
    return (ClientProtocol)
        Proxy.newProxyInstance(
            ClientProtocol.class.getClassLoader(), new Class<?>[] {ClientProtocol.class}, handler);
  }

  private static final class Client implements InvocationHandler {
    private final DriverRun run;
    private final Disarmed job;

    Client(DriverRun run, Disarmed job) {
      this.run = run;
      this.job = job;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
      switch (method.getName()) {
        case "getNewJobID":
          return new JobID(Task.CLUSTER_NAME, ++jobs);
        case "getFilesystemName":
          return Playground.DEFAULT_URI;
        case "getSystemDir":
        case "getStagingAreaDir":
          return "file:" + staging();
        case "getQueueAdmins":
          return new AccessControlList("*");
        case "submitJob":
          return submit((JobID) arguments[0]);
        case "getJobStatus":
          return await((JobID) arguments[0]);
        case "getJobCounters":
          run.noteCountersRead();
          return FINISHED.getOrDefault(arguments[0], new Counters());
        case "getClusterMetrics":
          // One slot of each kind, as in Hadoop's local runner.
          return new ClusterMetrics(0, 0, 0, 0, 0, 0, 1, 1, jobs, 1, 0, 0);
        case "getJobTrackerStatus":
          return Cluster.JobTrackerStatus.RUNNING;
        default:
          return nothingAs(method.getReturnType());
      }
    }

    private static File staging() {
      return new File(Worker.folder, "staging");
    }

    private JobStatus submit(JobID id) throws Exception {
      PlayedFileSystem.deleteTree(staging());
      try {
        Submission submission = run.submit(job.restore());
        synchronized (run) {
          RUNNING.put(id, submission);
        }
      } catch (ReflectiveOperationException undeclared) {
        throw new IOException(undeclared);
      }
      return status(id, JobStatus.State.RUNNING);
    }

    private JobStatus await(JobID id) throws IOException {
      synchronized (run) {
        if (RUNNING.containsKey(id)) {
          FINISHED.put(id, run.await(RUNNING.remove(id)));
        }
        return FINISHED.containsKey(id) ? status(id, JobStatus.State.SUCCEEDED) : null;
      }
    }

    private static JobStatus status(JobID id, JobStatus.State state) {
      return new JobStatus(
          id,
          1,
          1,
          1,
          1,
          state,
          JobPriority.NORMAL,
          "mrspec",
          "job",
          "file:" + staging() + "/job.xml",
          "");
    }

    private static Object nothingAs(Class<?> type) {
      if (type.isArray()) {
        return Array.newInstance(type.getComponentType(), 0);
      }
      if (type == boolean.class) {
        return false;
      }
      return type == long.class ? (Object) 0L : null;
    }
  }
}
