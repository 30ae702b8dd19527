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
  /** The counters of each job that the present driver has run. */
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
          return FINISHED.containsKey(arguments[0]) ? succeeded((JobID) arguments[0]) : null;
        case "getJobCounters":
          run.noteCountersRead();
          return FINISHED.get(arguments[0]);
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
        FINISHED.put(id, run.submit(job.restore()));
      } catch (ReflectiveOperationException undeclared) {
        throw new IOException(undeclared);
      }
      return succeeded(id);
    }

    private static JobStatus succeeded(JobID id) {
      return new JobStatus(
          id,
          1,
          1,
          1,
          1,
          JobStatus.State.SUCCEEDED,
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
