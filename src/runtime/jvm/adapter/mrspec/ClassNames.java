package mrspec;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** Finds a class by the name that a job file gives it. */
final class ClassNames {
  private static final String[] NEW_API_PACKAGES = {
    "", "lib.input.", "lib.output.", "lib.map.", "lib.reduce.", "lib.partition."
  };
  private static final String[] OLD_API_PACKAGES = {"", "lib."};

  private ClassNames() {}

  static Class<?> find(String name, String key) throws IOException {
    return find(name, key, false);
  }

  /** Hadoop's own formats and the like need no package. A nested class may follow a dot. */
  static Class<?> find(String name, String key, boolean isOldApi) throws IOException {
    List<String> candidates = new ArrayList<>();
    for (String nested = name;
        !candidates.contains(nested);
        nested = nested.replaceFirst("\\.([^.]*)$", "\\$$1")) {
      candidates.add(nested);
    }
    for (String inner : isOldApi ? OLD_API_PACKAGES : NEW_API_PACKAGES) {
      candidates.add("org.apache.hadoop." + (isOldApi ? "mapred." : "mapreduce.") + inner + name);
    }
    for (String candidate : candidates) {
      if (Scene.current.classPath.holds(candidate)
          || ClassLoader.getSystemResource(candidate.replace('.', '/') + ".class") != null) {
        return load(candidate);
      }
    }
    throw Interruption.refuse(
        "there is no class `" + name + "`, which `" + key + "` names", advice(name));
  }

  private static Class<?> load(String name) throws IOException {
    try {
      return Scene.current.loader().loadClass(name);
    } catch (ClassNotFoundException missing) {
      throw new IOException(missing);
    }
  }

  private static String advice(String name) throws IOException {
    if (name.equalsIgnoreCase("none")) {
      return "For a map-only job, write `reducer: NONE`. Leave out any other key that the job does"
          + " not need.";
    }
    String ending = "." + name.replaceFirst("\\.(java|class)$", "").replaceFirst(".*[.$/]", "");
    for (String own : ownClasses()) {
      String dotted = "." + own.replace('$', '.');
      if (dotted.regionMatches(
          true, dotted.length() - ending.length(), ending, 0, ending.length())) {
        return "Did you mean `" + dotted.substring(1) + "`?";
      }
    }
    return "Give its full name, with its package, and see that `java` in the job file leads to it.";
  }

  private static List<String> ownClasses() throws IOException {
    List<String> files = new ArrayList<>();
    for (String entry : Scene.current.classPath.entries) {
      Path place = new File(entry).toPath();
      if (Files.isDirectory(place)) {
        try (Stream<Path> all = Files.walk(place)) {
          all.forEach(file -> files.add(place.relativize(file).toString()));
        }
      } else if (Files.exists(place)) {
        try (ZipFile jar = new ZipFile(entry)) {
          jar.stream().forEach(file -> files.add(file.getName()));
        }
      }
    }
    files.removeIf(file -> !file.endsWith(".class"));
    files.replaceAll(file -> file.replaceFirst("\\.class$", "").replace('/', '.'));
    files.sort(null);
    return files;
  }
}
