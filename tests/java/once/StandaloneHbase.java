import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * An HBase on loopback, with its files in the current folder and the one table A. When its standard
 * input ends, it prints the rows and stops.
 */
public final class StandaloneHbase {
  private StandaloneHbase() {}

  public static void main(String[] arguments) {
    try {
      serve();
    } catch (Exception | Error failure) {
      failure.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }

  private static void serve() throws Exception {
    ServerCnxnFactory zooKeeper =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    zooKeeper.startup(new ZooKeeperServer(new File("zookeeper"), new File("zookeeper"), 2000));
    Configuration conf = settings(zooKeeper.getLocalPort());
    new LocalHBaseCluster(conf, 1, 1).startup();
    TableName name = TableName.valueOf("A");
    Connection connection = ConnectionFactory.createConnection(conf);
    connection
        .getAdmin()
        .createTable(
            TableDescriptorBuilder.newBuilder(name)
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of("E"))
                .build());
    System.out.println("ready on " + zooKeeper.getLocalPort());
    System.in.readAllBytes();
    for (Result row : connection.getTable(name).getScanner(new Scan())) {
      StringBuilder line = new StringBuilder("row " + Bytes.toString(row.getRow()));
      for (Cell cell : row.listCells()) {
        line.append(
            " "
                + Bytes.toString(CellUtil.cloneQualifier(cell))
                + "="
                + Bytes.toString(CellUtil.cloneValue(cell)));
      }
      System.out.println(line);
    }
  }

  private static Configuration settings(int zooKeeperPort) {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.rootdir", new File("hbase").toURI().toString());
    conf.set("hbase.tmp.dir", new File("tmp").getAbsolutePath());
    conf.set("hbase.zookeeper.quorum", "127.0.0.1");
    conf.setInt("hbase.zookeeper.property.clientPort", zooKeeperPort);
    conf.setBoolean("hbase.unsafe.stream.capability.enforce", false);
    conf.set("hbase.wal.provider", "filesystem");
    conf.set("hbase.master.hostname", "localhost");
    conf.set("hbase.unsafe.regionserver.hostname", "localhost");
    for (String server : new String[] {"hbase.master", "hbase.regionserver"}) {
      conf.set(server + ".ipc.address", "127.0.0.1");
      conf.setInt(server + ".port", 0);
      conf.setInt(server + ".info.port", -1);
    }
    return conf;
  }
}
