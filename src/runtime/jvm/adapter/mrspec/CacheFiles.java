package mrspec;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;

/** The distributed cache: the files and archives that a job's tasks find in their folder. */
final class CacheFiles {
  static final String FILES = "mapreduce.job.cache.files";
  static final String ARCHIVES = "mapreduce.job.cache.archives";

  /** Where copies and unpacked archives go, in the playground. */
  private static final String COPIES = Playground.HOME + "/.cache/";

  private CacheFiles() {}

  /** Adds the case's side files, and those of the driver's own generic options. */
  static void register(DriverRun run, Configuration conf) throws IOException {
    register(run, conf, run.sideFiles, FILES, "tmpfiles");
    register(run, conf, run.sideArchives, ARCHIVES, "tmparchives");
  }

  /** Hadoop's client uploads what {@code toUpload} lists, and then adds it to {@code cached}. */
  private static void register(
      DriverRun run, Configuration conf, Map<String, String> more, String cached, String toUpload)
      throws IOException {
    List<URI> all = listed(conf, cached);
    int uploadedFrom = all.size();
    all.addAll(listed(conf, toUpload));
    for (Map.Entry<String, String> side : more.entrySet()) {
      if (!isCached(conf, all, side.getKey())) {
        URI uri = new Path(side.getValue()).toUri();
        String alias = new Path(side.getKey()).toUri().getRawPath();
        all.add(nameOf(uri).equals(side.getKey()) ? uri : URI.create(uri + "#" + alias));
      }
    }
    List<String> written = new ArrayList<>();
    for (URI uri : run.realCluster == null ? all : all.subList(uploadedFrom, all.size())) {
      written.add((run.realCluster == null ? outOfDriversFolder(uri, conf) : uri).toString());
    }
    if (!written.isEmpty()) {
      conf.set(run.realCluster == null ? cached : toUpload, String.join(",", written));
    }
  }

  private static List<URI> listed(Configuration conf, String setting) {
    List<URI> uris = new ArrayList<>();
    for (String uri : conf.getStringCollection(setting)) {
      uris.add(URI.create(uri));
    }
    return uris;
  }

  private static boolean isCached(Configuration conf, List<URI> more, String name) {
    List<URI> all = listed(conf, ARCHIVES);
    all.addAll(more);
    return all.stream().anyMatch(uri -> nameOf(uri).equals(name) || leadsInto(uri, name));
  }

  /** A side file or folder that the driver caches by itself, whole or in part, is left to it. */
  private static boolean leadsInto(URI uri, String sideFile) {
    String path = new Path(new Path(Playground.HOME), uri.getPath()).toUri().getPath();
    return Playground.isBelow(path, "/" + sideFile)
        || Playground.isBelow(path, Playground.HOME + "/" + sideFile);
  }

  private static String nameOf(URI uri) {
    return uri.getFragment() == null ? new Path(uri.getPath()).getName() : uri.getFragment();
  }

  /** Tasks do not see the driver's folder, so a file from there is copied, as the client does. */
  private static URI outOfDriversFolder(URI uri, Configuration conf) throws IOException {
    if (!"file".equals(uri.getScheme())) {
      return uri;
    }
    Path original = new Path("file", null, uri.getPath());
    Path copy =
        new Path(
            Playground.DEFAULT_URI + COPIES + Integer.toHexString(uri.hashCode()),
            original.getName());
    copy.getFileSystem(conf).delete(copy, true);
    FileUtil.copy(
        original.getFileSystem(conf), original, copy.getFileSystem(conf), copy, false, conf);
    return URI.create(copy.toUri() + (uri.getFragment() == null ? "" : "#" + uri.getRawFragment()));
  }

  /** Tells tasks where each file is. */
  static void addLocalPaths(Configuration conf) {
    for (String setting : new String[] {FILES, ARCHIVES}) {
      List<String> paths = new ArrayList<>();
      for (URI uri : listed(conf, setting)) {
        paths.add(new File(TaskFolder.path(), nameOf(uri)).getPath());
      }
      if (!paths.isEmpty()) {
        conf.set(setting.replace(".cache.", ".cache.local."), String.join(",", paths));
      }
    }
  }

  /** What each name in a task's folder leads to. */
  static Map<String, File> links(Configuration conf) throws IOException {
    Map<String, File> links = new LinkedHashMap<>();
    for (String setting : new String[] {FILES, ARCHIVES}) {
      for (URI uri : listed(conf, setting)) {
        String path = new Path(new Path(Playground.HOME), uri.getPath()).toUri().getPath();
        File file = Scene.current.files.locate(path, Playground.Use.READ);
        if (!file.exists()) {
          throw Interruption.refuse(
              "the cache file `" + uri + "` does not exist",
              Worker.isForSpecs
                  ? "Give it to the case under `side_files`, with the name `"
                      + uri.getPath().replaceFirst("^/", "")
                      + "`."
                  : "Ship it, or its outermost folder, with `-files`.");
        }
        links.putIfAbsent(
            nameOf(uri), setting.equals(ARCHIVES) && file.isFile() ? unpacked(file) : file);
      }
    }
    return links;
  }

  private static File unpacked(File archive) throws IOException {
    String stamp = archive.getPath() + archive.length() + archive.lastModified();
    File folder =
        new File(Scene.current.files.root(), COPIES + Integer.toHexString(stamp.hashCode()));
    if (folder.exists()) {
      return folder;
    }
    if (archive.getName().matches("(?i).*\\.(zip|jar)")) {
      FileUtil.unZip(archive, folder);
    } else if (archive.getName().matches("(?i).*\\.(tar|tgz|tar\\.gz)")) {
      FileUtil.unTar(archive, folder);
    } else {
      throw new FileNotFoundException(archive.getName() + " is no archive that Hadoop unpacks");
    }
    return folder;
  }
}
