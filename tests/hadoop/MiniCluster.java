import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * Runs HDFS, YARN and a history server until standard input closes. Arguments: a folder for the
 * data, a folder for the client's configuration, and JVM options for the containers.
 */
public final class MiniCluster {
  private static final String[] SETTINGS_CHOSEN_AT_START = {
    "fs.defaultFS",
    "yarn.resourcemanager.address",
    "yarn.resourcemanager.admin.address",
    "yarn.resourcemanager.scheduler.address",
    "yarn.resourcemanager.webapp.address",
    "mapreduce.jobhistory.address",
    "mapreduce.jobhistory.webapp.address",
    "yarn.app.mapreduce.am.staging-dir",
    "yarn.nodemanager.remote-app-log-dir",
  };

  public static void main(String[] args) {
    try {
      serve(Path.of(args[0]), Path.of(args[1]), args[2]);
    } catch (Throwable error) {
      error.printStackTrace();
      // Threads of a half-started cluster would keep the JVM alive.
      Runtime.getRuntime().halt(1);
    }
    // The data is about to be deleted, so an orderly stop would only cost time.
    Runtime.getRuntime().halt(0);
  }

  private static void serve(Path data, Path clientFolder, String containerOptions)
      throws Exception {
    Configuration client = new Configuration(false);
    Properties fixed = new Properties();
    fixed.load(MiniCluster.class.getResourceAsStream("/minicluster.properties"));
    fixed.stringPropertyNames().forEach(name -> client.set(name, fixed.getProperty(name)));
    client.set("yarn.app.mapreduce.am.command-opts", containerOptions);
    client.set("mapreduce.map.java.opts", containerOptions);
    client.set("mapreduce.reduce.java.opts", containerOptions);
    client.set("mapreduce.application.classpath", System.getProperty("java.class.path"));
    client.set("yarn.application.classpath", clientFolder.toString());

    Configuration servers = new Configuration();
    for (Map.Entry<String, String> setting : client) {
      servers.set(setting.getKey(), setting.getValue());
    }
    servers.set("hadoop.tmp.dir", data.resolve("tmp").toString());
    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(servers, data.resolve("dfs").toFile()).build();
    hdfs.waitActive();
    hdfs.getFileSystem().mkdirs(hdfs.getFileSystem().getHomeDirectory());
    servers.set("fs.defaultFS", hdfs.getURI().toString());

    MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn", 1);
    yarn.init(servers);
    yarn.start();
    if (!yarn.waitForNodeManagersToConnect(60_000)) {
      throw new IllegalStateException("the node manager did not connect");
    }

    for (String name : SETTINGS_CHOSEN_AT_START) {
      client.set(name, yarn.getConfig().get(name));
    }
    // Each later file would otherwise lose to the defaults that Hadoop loads just before it.
    for (String service : new String[] {"core", "hdfs", "yarn", "mapred"}) {
      try (OutputStream file = Files.newOutputStream(clientFolder.resolve(service + "-site.xml"))) {
        client.writeXml(file);
      }
    }
    Files.createFile(data.resolve("ready"));
    System.in.transferTo(OutputStream.nullOutputStream());
    // Unlike a halt, this ends any containers that still run.
    yarn.getNodeManager(0).stop();
  }
}
