package mrspec;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.io.IOUtils;

/** The jars and folders of a job's own classes. Its libraries are on the JVM's class path. */
final class ClassPath {
  private static final Map<List<String>, ClassPath> KNOWN = new HashMap<>();

  final List<String> entries;

  /** Finds files, and loads no class. */
  final URLClassLoader files;

  private final Map<String, Optional<ClassFile>> classFiles = new ConcurrentHashMap<>();
  private final Deque<OwnClasses> stateless = new ArrayDeque<>();
  private final Map<String, List<String>> firstNumbers = new HashMap<>();
  private OwnClasses shared;

  private ClassPath(List<String> entries) {
    this.entries = entries;
    URL[] urls = new URL[entries.size()];
    try {
      for (int index = 0; index < urls.length; index++) {
        urls[index] = new File(entries.get(index)).toURI().toURL();
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    files = new URLClassLoader(urls, null);
  }

  static ClassPath of(List<String> entries) {
    return KNOWN.computeIfAbsent(entries, ClassPath::new);
  }

  /** A loader whose classes are as a new JVM would have them. */
  OwnClasses untouched() {
    // A combiner may have borrowed one since it was given back, and loaded more.
    while (!stateless.isEmpty() && stateless.peek().hasStaticState()) {
      stateless.pop().retire();
    }
    return stateless.isEmpty() ? new OwnClasses(this) : stateless.pop();
  }

  /** Classes with no static state can serve again, and keep what the JIT compiler has done. */
  void takeBack(OwnClasses loader) {
    if (loader.hasStaticState()) {
      loader.retire();
    } else {
      stateless.push(loader);
    }
  }

  /** The statics of a class that has only numbers there, as no task has changed them. */
  List<String> firstNumbersOf(String className) throws ReflectiveOperationException {
    if (!firstNumbers.containsKey(className)) {
      firstNumbers.put(className, OwnClasses.numbersOf(new OwnClasses(this).loadClass(className)));
    }
    return firstNumbers.get(className);
  }

  /** One loader for a driver and all its tasks, as in Hadoop's local runner. */
  OwnClasses shared() {
    if (shared == null) {
      shared = new OwnClasses(this);
    }
    return shared;
  }

  void forgetShared() {
    if (shared != null) {
      shared.retire();
      shared = null;
    }
  }

  boolean holds(String className) {
    return classFile(className) != null;
  }

  /** Null if the class is not the job's own. As on a cluster, Hadoop's jars come first. */
  ClassFile classFile(String className) {
    return classFiles.computeIfAbsent(className, this::readClassFile).orElse(null);
  }

  private Optional<ClassFile> readClassFile(String className) {
    String path = className.replace('.', '/') + ".class";
    URL found = className.startsWith("java.") ? null : files.findResource(path);
    if (found == null || ClassLoader.getSystemResource(path) != null) {
      return Optional.empty();
    }
    try (InputStream content = found.openStream()) {
      Out bytes = new Out();
      IOUtils.copyBytes(content, bytes, 1 << 13);
      return Optional.of(new ClassFile(bytes.toArray()));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
