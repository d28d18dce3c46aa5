import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;

/** Commits by a conditional put. Delta's own store for S3 keeps writers apart only within one process. */
public class GatedLogStore extends HadoopFileSystemLogStore {
  public GatedLogStore(Configuration conf) {
    super(conf);
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration conf) throws IOException {
    OutputStream file = path.getFileSystem(conf).create(path, overwrite);
    while (lines.hasNext()) {
      file.write((lines.next() + "\n").getBytes(StandardCharsets.UTF_8));
    }
    try {
      // Only a whole file is closed, and so sent.
      file.close();
    } catch (FileAlreadyExistsException taken) {
      // A log store says it with Java's exception, and a file system with Hadoop's.
      throw new java.nio.file.FileAlreadyExistsException(path.toString());
    }
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration conf) {
    return false;
  }
}
