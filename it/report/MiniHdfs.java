import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs a NameNode and a DataNode on loopback, in DIRECTORY/hdfs, and leaves their URL beside it. */
public final class MiniHdfs {
  private MiniHdfs() {}

  public static void main(String[] arguments) throws Exception {
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(new Configuration(), new File(arguments[0], "hdfs")).build();
    cluster.waitActive();
    cluster.getFileSystem().mkdirs(new org.apache.hadoop.fs.Path("/spark logs/eventlog"));
    Files.writeString(Path.of(arguments[0], "hdfs.url"), "hdfs://127.0.0.1:" + cluster.getNameNodePort());
    Thread.currentThread().join();
  }
}
