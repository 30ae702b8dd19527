package mrspec;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.Map;

/**
 * The JVM's current folder. A JVM cannot change that, so its content is changed: each task finds
 * links to its cache files there, and nothing that another task or the driver left.
 */
final class TaskFolder {
  private static Map<String, File> links = Collections.emptyMap();

  private TaskFolder() {}

  static File path() {
    return new File(Worker.folder, "work");
  }

  static void show(Map<String, File> wanted) throws IOException {
    File[] present = path().listFiles();
    if (present.length == wanted.size() && wanted.equals(links)) {
      return;
    }
    for (File file : present) {
      PlayedFileSystem.deleteTree(file);
    }
    for (Map.Entry<String, File> link : wanted.entrySet()) {
      Files.createSymbolicLink(new File(path(), link.getKey()).toPath(), link.getValue().toPath());
    }
    links = wanted;
  }

  /** Keeps what the driver has there, while its tasks run. */
  static void putAside() throws IOException {
    moveAll(path(), aside());
    links = Collections.emptyMap();
  }

  static void bringBack() throws IOException {
    show(Collections.emptyMap());
    moveAll(aside(), path());
  }

  private static File aside() {
    return new File(Worker.folder, "aside");
  }

  private static void moveAll(File from, File to) throws IOException {
    Files.createDirectories(to.toPath());
    for (File file : from.listFiles()) {
      Files.move(file.toPath(), new File(to, file.getName()).toPath());
    }
  }
}
