package mrspec;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The scratch folder that plays every file system, and what the job may do in it. */
final class Playground {
  /** As in playground.rs. */
  static final String HOME = "/user/mrspec";

  static final String DEFAULT_URI = "hdfs://mrspec";

  private static final String[] SCHEMES =
      "hdfs viewfs webhdfs swebhdfs s3 s3a s3n gs abfs abfss wasb wasbs adl oss ofs o3fs ftp sftp"
          .split(" ");

  enum Use {
    LOOK,
    READ,
    CHANGE
  }

  /** A path that was changed since this was last cleared, and that on a cluster is real data. */
  static volatile String strayChange = "";

  private static Configuration defaults;

  /** Each driver and each task has a cache of its own. */
  private final Map<Object, FileSystem> fileSystems = new ConcurrentHashMap<>();

  private final String root;

  /** If not, only the side files are there. mrspec passes the input and output by its pipes. */
  final boolean isComplete;

  Playground(String root, boolean isComplete) {
    this.root = root;
    this.isComplete = isComplete;
  }

  static void addSettings(Map<String, String> settings) {
    settings.put("fs.defaultFS", DEFAULT_URI);
    settings.put("hadoop.tmp.dir", new File(Worker.folder, "tmp").getPath());
    settings.put("fs.file.impl", PlayedFileSystem.Local.class.getName());
    settings.put(
        "fs.AbstractFileSystem.file.impl", PlayedFileSystem.ForFileContext.class.getName());
    for (String scheme : SCHEMES) {
      settings.put("fs." + scheme + ".impl", PlayedFileSystem.class.getName());
      settings.put(
          "fs.AbstractFileSystem." + scheme + ".impl",
          PlayedFileSystem.ForFileContext.class.getName());
    }
  }

  /**
   * Drivers replace the settings above, and there are more schemes than those. So Hadoop's cache of
   * file systems is made to hold a played one for whatever is asked of it.
   */
  static void takeOverFileSystems() throws ReflectiveOperationException {
    Object cache = Reflection.read(FileSystem.class, "CACHE", null);
    Reflection.field(cache.getClass(), "map").set(cache, new AlwaysPlayed());
  }

  private static final class AlwaysPlayed extends HashMap<Object, FileSystem> {
    private static final long serialVersionUID = 1;

    @Override
    public FileSystem get(Object key) {
      return Scene.current.files.fileSystems.computeIfAbsent(key, AlwaysPlayed::make);
    }

    private static FileSystem make(Object key) {
      try {
        String scheme = (String) Reflection.read(key.getClass(), "scheme", key);
        String authority = (String) Reflection.read(key.getClass(), "authority", key);
        FileSystem played = PlayedFileSystem.forScheme(scheme);
        played.initialize(URI.create(scheme + "://" + authority + "/"), defaults());
        if (scheme.equals("hdfs") && Reflection.read(key.getClass(), "unique", key).equals(0L)) {
          ((PlayedFileSystem) played).isSharedWithHadoop = true;
        }
        return played;
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      } catch (ReflectiveOperationException error) {
        throw new IllegalStateException(error);
      }
    }
  }

  /** What a file system takes its buffer sizes from. */
  private static Configuration defaults() {
    if (defaults == null) {
      defaults = new Configuration();
      // It is read now, while its class loader is in use.
      defaults.size();
    }
    return defaults;
  }

  /** As at a JVM's end, when the files that are marked for it are deleted. */
  void closeFileSystems() throws IOException {
    for (FileSystem open : new ArrayList<>(fileSystems.values())) {
      open.close();
    }
  }

  /** The path on this machine, for an absolute one with no scheme. */
  File locate(String path, Use use) {
    String inside =
        new Path(path).toUri().normalize().getPath().replaceFirst("^(/\\.\\.)+(/|$)", "/");
    if (isBelow(inside, Worker.folder.getPath()) || isBelow(inside, root)) {
      return new File(inside);
    }
    if (DriverRun.isRunning()) {
      DriverRun.current().noteFile(inside, use);
    } else if (!isComplete && (use == Use.CHANGE || !isBelow(inside, HOME))) {
      throw Scene.current.interrupt(new Interruption.NeedsFiles());
    }
    if (use == Use.CHANGE && !isBelow(inside, HOME) && !isBelow(inside, "/mrspec")) {
      strayChange = inside;
    }
    return new File(root, inside);
  }

  void requireComplete() {
    if (!isComplete) {
      throw Scene.current.interrupt(new Interruption.NeedsFiles());
    }
  }

  File root() {
    return new File(root);
  }

  static boolean isBelow(String path, String folder) {
    return (path + "/").startsWith(folder + "/");
  }
}
