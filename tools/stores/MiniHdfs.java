import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and a data node on loopback, until the process is ended. Its arguments are a new folder and a port. */
public final class MiniHdfs {
  public static void main(String[] arguments) throws Exception {
    var settings = new Configuration();
    settings.set("hdfs.minidfs.basedir", arguments[0]);
    settings.setInt("dfs.replication", 1);
    // Or else the close of each file waits for the data node's next report.
    settings.setInt("dfs.namenode.file.close.num-committed-allowed", 1);
    var cluster = new MiniDFSCluster.Builder(settings).nameNodePort(Integer.parseInt(arguments[1])).build();
    cluster.waitActive();
    System.out.println("ready at " + cluster.getURI());
    Thread.currentThread().join();
  }
}
