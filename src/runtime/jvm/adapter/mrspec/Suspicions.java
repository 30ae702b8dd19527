package mrspec;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;

/** What is seen while a failed case runs again as an experiment. causes.rs puts it into words. */
final class Suspicions {
  /** As in causes.rs. */
  enum Kind {
    NO_HASH_CODE,
    PARTED_GROUP,
    LOST_IN_SERIALIZATION,
    NOT_CLEARED,
    STATIC_OF_DRIVER,
    STATIC_OF_TASK
  }

  /** The first of each kind: what it is about, and an example. */
  private static final Map<Kind, String[]> SEEN = new EnumMap<>(Kind.class);

  /** The reducers that each key of the present job went to. */
  private static final Map<ByteBuffer, Set<Integer>> PARTITIONS = new LinkedHashMap<>();

  private static JobConf job;

  private Suspicions() {}

  private static void note(Kind kind, String subject, String example) {
    SEEN.putIfAbsent(kind, new String[] {subject, example});
  }

  static void take(Out reply) throws IOException {
    endJob();
    SEEN.forEach((kind, about) -> reply.number(kind.ordinal()).text(about[0]).text(about[1]));
    SEEN.clear();
    Scene.current.classPath.forgetShared();
  }

  /** The sides of {@code shuffle} hold the record's bytes. */
  static void noteShuffled(JobConf conf, Shuffle shuffle, Object key, Object value, int partition)
      throws IOException {
    if (job == null
        || !String.valueOf(job.get("mapreduce.job.id"))
            .equals(String.valueOf(conf.get("mapreduce.job.id")))) {
      endJob();
      job = new JobConf(conf);
    }
    PARTITIONS
        .computeIfAbsent(ByteBuffer.wrap(shuffle.keys.bytes.toArray()), bytes -> new HashSet<>())
        .add(partition);
    checkRoundTrip(shuffle.keys, key);
    checkRoundTrip(shuffle.values, value);
  }

  private static void checkRoundTrip(Shuffle.Side side, Object original) {
    String name = original.getClass().getName();
    if (!(original instanceof Writable) || !Scene.current.classPath.holds(name)) {
      return;
    }
    byte[] bytes = side.bytes.toArray();
    try {
      Object copy = side.read(bytes);
      boolean hasBytesLeft = side.unread.getPosition() < bytes.length;
      String lost = firstDifference(original, copy);
      if (lost != null) {
        note(Kind.LOST_IN_SERIALIZATION, name, "the field `" + lost + "` comes back changed");
      } else if (hasBytesLeft) {
        note(Kind.LOST_IN_SERIALIZATION, name, "`readFields` reads less than `write` wrote");
      } else if ((lost = firstDifference(original, side.read(bytes, 0, bytes.length, copy)))
          != null) {
        note(Kind.NOT_CLEARED, name, lost);
      }
    } catch (IOException | RuntimeException failed) {
      note(Kind.LOST_IN_SERIALIZATION, name, "`readFields` fails on what `write` wrote");
    }
  }

  private static String firstDifference(Object original, Object copy) {
    Map<String, Object> ofCopy = Values.fields(copy);
    for (Map.Entry<String, Object> field : Values.fields(original).entrySet()) {
      if (!areAlike(field.getValue(), ofCopy.get(field.getKey()))) {
        return field.getKey();
      }
    }
    return null;
  }

  private static boolean areAlike(Object left, Object right) {
    return Arrays.equals(
        Values.write(left, new Out()).toArray(), Values.write(right, new Out()).toArray());
  }

  /** Looks for a group whose keys went to several reducers. */
  private static void endJob() throws IOException {
    JobConf ended = job;
    Out listed = new Out().number(PARTITIONS.size());
    PARTITIONS.keySet().forEach(key -> listed.chunk(key.array()));
    List<KeyPlaces.Key> keys = KeyPlaces.readKeys(new In(listed.toArray()));
    List<Set<Integer>> partitions = new ArrayList<>(PARTITIONS.values());
    job = null;
    PARTITIONS.clear();
    if (ended == null || ended.getNumReduceTasks() < 2 || keys.isEmpty()) {
      return;
    }
    KeyPlaces sorted = new KeyPlaces(Shuffle.sorting(ended), keys);
    sorted.sort();
    RawComparator<Object> grouping = Shuffle.grouping(ended, Task.Stage.REDUCE);
    Set<Integer> ofGroup = new HashSet<>();
    for (int at = 0; at < keys.size(); at++) {
      KeyPlaces.Key key = sorted.at(at);
      if (at > 0 && sorted.at(at - 1).compareTo(key, grouping) != 0) {
        ofGroup.clear();
      }
      ofGroup.addAll(partitions.get(sorted.order[at]));
      if (ofGroup.size() > 1) {
        noteParted(
            ended,
            Values.text(new Shuffle(ended).keys.read(key.buffer, key.start, key.length, null)));
        return;
      }
    }
  }

  private static void noteParted(JobConf conf, String key) {
    String keyClass = conf.getMapOutputKeyClass().getName();
    if (Partitions.hashesByIdentity(conf)) {
      note(Kind.NO_HASH_CODE, keyClass, key);
    } else {
      String partitioner =
          conf.get(
              conf.getUseNewMapper()
                  ? "mapreduce.job.partitioner.class"
                  : "mapred.partitioner.class");
      note(Kind.PARTED_GROUP, Partitions.isOwn(conf) ? partitioner : keyClass + ".hashCode", key);
    }
  }

  /** Notes the static fields that are no longer as a new JVM would have them. */
  static void noteStatics(Kind kind) {
    Scene scene = Scene.current;
    if (scene.experiment != Scene.Experiment.SHARED_STATICS) {
      return;
    }
    OwnClasses fresh = new OwnClasses(scene.classPath);
    List<String> changed = new ArrayList<>();
    for (Class<?> used : scene.loader().defined()) {
      for (Field field : used.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())
            && !field.isSynthetic()
            && hasChanged(field, fresh)) {
          changed.add(used.getName().replace('$', '.') + "." + field.getName());
        }
      }
    }
    fresh.retire();
    if (!changed.isEmpty()) {
      note(kind, String.join("`, `", changed), "");
    }
  }

  private static boolean hasChanged(Field field, OwnClasses fresh) {
    try {
      Object now = Reflection.read(field.getDeclaringClass(), field.getName(), null);
      Object atFirst =
          Reflection.read(
              fresh.loadClass(field.getDeclaringClass().getName()), field.getName(), null);
      boolean isData =
          now instanceof Map
              || now instanceof Iterable
              || now == null
              || now.getClass().isArray()
              || Reflection.isOfJdk(now.getClass())
              || now instanceof Writable;
      return isData && !(now instanceof Configuration) ? !areAlike(now, atFirst) : atFirst == null;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
      return false;
    }
  }
}
