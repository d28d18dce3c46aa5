import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The table of an actor, at gate://BUCKET:PORT/. As in S3, a file appears whole when it is closed, and a folder is only
 * a prefix. It stands in for Hadoop's connector, which would bring in all of the AWS SDK.
 */
public class GatedFileSystem extends FileSystem {
  private static final long BLOCK_BYTES = 128 << 20;

  private URI root;
  private Bucket bucket;

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setConf(conf);
    root = URI.create("gate://" + name.getAuthority());
    bucket = new Bucket(name.getHost(), name.getPort());
  }

  @Override
  public URI getUri() {
    return root;
  }

  @Override
  public String getScheme() {
    return "gate";
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(root + "/");
  }

  @Override
  public void setWorkingDirectory(Path folder) {}

  @Override
  public boolean mkdirs(Path folder, FsPermission permission) {
    return true;
  }

  private String key(Path path) {
    return makeQualified(path).toUri().getPath().substring(1);
  }

  private FileStatus status(Bucket.Entry entry) {
    Path path = new Path("gate", root.getAuthority(), "/" + entry.key());
    return new FileStatus(entry.size(), entry.key().endsWith("/"), 1, BLOCK_BYTES, entry.modified(), path);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    String key = key(path);
    // The table's own folder is always there.
    if (key.contains("/")) {
      Bucket.Entry file = key.endsWith("_delta_log") ? null : bucket.head(key);
      if (file != null) {
        return status(file);
      }
      if (bucket.list(key + "/").isEmpty()) {
        throw new FileNotFoundException(path.toString());
      }
    }
    return status(new Bucket.Entry(key + "/", 0, 0));
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    List<FileStatus> found = new ArrayList<>();
    bucket.list(key(folder) + "/").forEach(entry -> found.add(status(entry)));
    if (found.isEmpty()) {
      FileStatus own = getFileStatus(folder);
      return own.isFile() ? new FileStatus[] {own} : new FileStatus[0];
    }
    return found.toArray(FileStatus[]::new);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(new BufferedFSInputStream(new Bytes(bucket.get(key(path))), 4096));
  }

  @Override
  public FSDataOutputStream create(
      Path path, FsPermission permission, boolean overwrite, int bufferSize, short replication, long blockSize,
      Progressable progress) {
    ByteArrayOutputStream upload = new ByteArrayOutputStream() {
      private boolean isClosed;

      @Override
      public void close() throws IOException {
        if (!isClosed) {
          isClosed = true;
          bucket.put(key(path), toByteArray(), overwrite);
        }
      }
    };
    return new FSDataOutputStream(upload, null);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) {
    throw new UnsupportedOperationException("S3 has no append");
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    try {
      bucket.put(key(to), bucket.get(key(from)), false);
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
    bucket.delete(key(from));
    return true;
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (bucket.head(key(path)) != null) {
      bucket.delete(key(path));
      return true;
    }
    List<Bucket.Entry> inside = recursive ? bucket.list(key(path) + "/") : List.of();
    for (Bucket.Entry entry : inside) {
      delete(status(entry).getPath(), true);
    }
    return !inside.isEmpty();
  }

  private static class Bytes extends FSInputStream {
    private final byte[] bytes;
    private long position;

    Bytes(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public int read() {
      return position < bytes.length ? bytes[(int) position++] & 0xff : -1;
    }

    @Override
    public void seek(long to) {
      position = to;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long to) {
      return false;
    }
  }
}
