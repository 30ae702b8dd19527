package mrspec;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.EnumSet;
import mrspec.Playground.Use;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.Progressable;

/**
 * A file system of any scheme and host, whose files are in the {@link Playground}.
 *
 * <p>mrspec puts links to the user's real files there, so nothing is ever changed through a link.
 */
public class PlayedFileSystem extends FileSystem {
  private static final long BLOCK_SIZE = 128 << 20;

  private URI uri = URI.create(Playground.DEFAULT_URI);
  private Path workingFolder;

  /** On a cluster, a task's own reader and writer use this very object. */
  boolean isSharedWithHadoop;

  public PlayedFileSystem() {}

  static FileSystem forScheme(String scheme) throws ReflectiveOperationException {
    if (scheme.equals("hdfs")) {
      // Drivers cast to this. It is our own class of that name.
      return (FileSystem)
          Class.forName("org.apache.hadoop.hdfs.DistributedFileSystem")
              .getConstructor()
              .newInstance();
    }
    return scheme.equals("file") ? new Local() : new PlayedFileSystem();
  }

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setConf(conf);
    uri =
        URI.create(
            name.getScheme() + "://" + (name.getAuthority() == null ? "/" : name.getAuthority()));
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  public String getScheme() {
    return uri.getScheme();
  }

  @Override
  protected void checkPath(Path path) {}

  @Override
  public String getCanonicalServiceName() {
    return null;
  }

  @Override
  public void close() throws IOException {
    if (isSharedWithHadoop && Worker.isForSpecs && Task.current != null) {
      throw Scene.current.interrupt(
          new Interruption(
              "it closed the FileSystem that Hadoop reads and writes with, which fails the task on"
                  + " a cluster. Leave it open, or take one of its own from"
                  + " FileSystem.newInstance"));
    }
    super.close();
  }

  private boolean isLocal() {
    return getScheme().equals("file");
  }

  @Override
  public Path getHomeDirectory() {
    return new Path(uri.getScheme(), uri.getAuthority(), Playground.HOME);
  }

  @Override
  public Path getWorkingDirectory() {
    if (workingFolder != null) {
      return workingFolder;
    }
    return isLocal() ? new Path("file", null, TaskFolder.path().getPath()) : getHomeDirectory();
  }

  @Override
  public void setWorkingDirectory(Path folder) {
    workingFolder = makeQualified(folder);
  }

  /** The user's real files can be read by {@code file:}, unless the job has replaced them. */
  File locate(Path path, Use use) {
    String absolute = makeQualified(path).toUri().getPath();
    File played = Scene.current.files.locate(absolute, use);
    boolean isReal =
        use != Use.CHANGE && isLocal() && !played.exists() && new File(absolute).isFile();
    return isReal ? new File(absolute) : played;
  }

  private File existing(Path path, Use use) throws FileNotFoundException {
    File file = locate(path, use);
    if (!file.exists()) {
      throw new FileNotFoundException("File does not exist: " + path);
    }
    return file;
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    File file = existing(path, Use.READ);
    if (file.isDirectory()) {
      throw new FileNotFoundException("Path is not a file: " + path);
    }
    // It holds nothing open by itself, so it needs no closing.
    RawLocalFileSystem disk = new RawLocalFileSystem();
    disk.initialize(disk.getUri(), getConf());
    return disk.open(new Path(file.toURI()), bufferSize);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    File file = locate(path, Use.CHANGE);
    if (file.isDirectory() || file.exists() && !overwrite) {
      throw new FileAlreadyExistsException(path + " already exists");
    }
    Files.createDirectories(file.toPath().getParent());
    Files.deleteIfExists(file.toPath());
    return writeAtEnd(file);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path path,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    existing(path.getParent(), Use.LOOK);
    return create(path, flags.contains(CreateFlag.OVERWRITE));
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress)
      throws IOException {
    java.nio.file.Path file = existing(path, Use.CHANGE).toPath();
    if (Files.isSymbolicLink(file)) {
      java.nio.file.Path original = file.toRealPath();
      Files.delete(file);
      Files.copy(original, file);
    }
    return writeAtEnd(file.toFile());
  }

  private FSDataOutputStream writeAtEnd(File file) throws IOException {
    return new FSDataOutputStream(
        new BufferedOutputStream(new FileOutputStream(file, true)), statistics, file.length());
  }

  /** As on HDFS, it moves into a folder that exists, and never replaces a file. */
  @Override
  public boolean rename(Path from, Path to) {
    File source = locate(from, Use.CHANGE);
    File target = locate(to, Use.CHANGE);
    if (target.isDirectory()) {
      target = new File(target, source.getName());
    }
    return !target.exists() && source.renameTo(target);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    File file = locate(path, Use.CHANGE);
    if (!file.exists() || makeQualified(path).isRoot()) {
      return false;
    }
    if (!recursive && file.isDirectory() && file.list().length > 0) {
      throw new IOException(path + " is non empty: Directory is not empty");
    }
    deleteTree(file);
    return true;
  }

  /** It follows no link. */
  static void deleteTree(File file) throws IOException {
    if (Files.isDirectory(file.toPath(), NOFOLLOW_LINKS)) {
      for (File inner : file.listFiles()) {
        deleteTree(inner);
      }
    }
    Files.deleteIfExists(file.toPath());
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    String[] names = existing(path, Use.READ).list();
    if (names == null) {
      return new FileStatus[] {getFileStatus(path)};
    }
    Arrays.sort(names);
    FileStatus[] listed = new FileStatus[names.length];
    for (int index = 0; index < names.length; index++) {
      listed[index] = getFileStatus(new Path(path, new Path(null, null, "./" + names[index])));
    }
    return listed;
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    Files.createDirectories(locate(path, Use.CHANGE).toPath());
    return true;
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = existing(path, Use.LOOK);
    boolean isFolder = file.isDirectory();
    String user = UserGroupInformation.getCurrentUser().getShortUserName();
    FsPermission permission = new FsPermission((short) (isFolder ? 0700 : 0644));
    return new FileStatus(
        isFolder ? 0 : file.length(),
        isFolder,
        1,
        BLOCK_SIZE,
        file.lastModified(),
        0,
        permission,
        user,
        user,
        makeQualified(path));
  }

  /** The scheme {@code file}, which Hadoop casts to its own class. */
  public static final class Local extends LocalFileSystem {
    public Local() {
      super(ofLocalScheme());
      setWriteChecksum(false);
      setVerifyChecksum(false);
    }

    private static PlayedFileSystem ofLocalScheme() {
      PlayedFileSystem played = new PlayedFileSystem();
      played.uri = URI.create("file:///");
      return played;
    }

    @Override
    public File pathToFile(Path path) {
      return ((PlayedFileSystem) fs).locate(path, Use.CHANGE);
    }

    /** Hadoop's local runner spills through this, and casts it. */
    @Override
    public FileSystem getRaw() {
      return new RawLocalFileSystem() {
        {
          setConf(Local.this.getConf());
          statistics = new Statistics("file");
        }

        @Override
        public File pathToFile(Path path) {
          return Local.this.pathToFile(path);
        }
      };
    }

    @Override
    public boolean reportChecksumFailure(
        Path path, FSDataInputStream data, long at, FSDataInputStream sums, long sumsAt) {
      return false;
    }
  }

  /** The same, for drivers that use {@link org.apache.hadoop.fs.FileContext}. */
  public static final class ForFileContext extends DelegateToFileSystem {
    public ForFileContext(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(uri, new PlayedFileSystem(), conf, uri.getScheme(), false);
    }

    @Override
    public void checkPath(Path path) {}
  }
}
