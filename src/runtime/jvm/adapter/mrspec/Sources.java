package mrspec;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.StringUtils;

/** What a job reads, by its input format. Where a file may be cut, mrspec chooses the cuts. */
final class Sources {
  static final String NEW_FORMAT = "mapreduce.job.inputformat.class";
  static final String OLD_FORMAT = "mapred.input.format.class";
  static final String FOLDERS = "mapreduce.input.fileinputformat.inputdir";

  /** As in sources.rs. */
  enum Kind {
    LINES,
    KEY_VALUE_LINES,
    RECORDS,
    CUT_BY_FORMAT,
    WHOLE
  }

  private Sources() {}

  static String formatName(JobConf conf) {
    return conf.get(
        conf.getUseNewMapper() ? NEW_FORMAT : OLD_FORMAT,
        "org.apache.hadoop.mapred.TextInputFormat");
  }

  /** mrspec itself reads lines, for Hadoop's two formats of them. */
  static Kind kindOf(JobConf conf, String format) {
    String name =
        format.replaceFirst("^org\\.apache\\.hadoop\\.(mapred|mapreduce\\.lib\\.input)\\.", ":");
    if (name.equals(":KeyValueTextInputFormat")
        && conf.get("textinputformat.record.delimiter") == null) {
      return Kind.KEY_VALUE_LINES;
    }
    return name.equals(":TextInputFormat") ? Kind.LINES : Kind.WHOLE;
  }

  static void list(In request, TaskConf conf, Out reply) throws Exception {
    String otherInput = request.text();
    if (!otherInput.isEmpty()) {
      conf.set(FOLDERS, StringUtils.escapeString(otherInput));
    }
    if (formatName(conf).matches("org\\.apache\\.hadoop\\..*\\.db\\..*") && Worker.isForSpecs) {
      throw Interruption.refuse(
          "it reads a database, which a spec never does",
          "Give the case its records under `input`, as `key: value`.");
    }
    Object format = newFormat(conf);
    List<?> splits =
        conf.getUseNewMapper()
            ? ((InputFormat<?, ?>) format).getSplits(context(conf))
            : Arrays.asList(conf.getInputFormat().getSplits(conf, 1));
    for (Object split : splits) {
      Object inner = untagged(split);
      Object innerFormat =
          inner == split
              ? format
              : ReflectionUtils.newInstance((Class<?>) call(split, "getInputFormatClass"), conf);
      FileSplit file = isOfPlainFile(inner, innerFormat) ? asFileSplit(inner) : null;
      if (file == null || file.getStart() == 0) {
        reply.number(
            file == null
                ? Kind.WHOLE.ordinal()
                : kindOfFile(conf, innerFormat, file.getPath()).ordinal());
        reply
            .text(file == null ? "" : file.getPath().toString())
            .text(file == null ? "" : file.getPath().toUri().getPath());
        reply.chunk(serialized(split, conf));
      }
    }
  }

  static Object newFormat(JobConf conf) throws ClassNotFoundException {
    return conf.getUseNewMapper()
        ? ReflectionUtils.newInstance(context(conf).getInputFormatClass(), conf)
        : conf.getInputFormat();
  }

  private static JobContextImpl context(JobConf conf) {
    return new JobContextImpl(conf, new JobID(Task.CLUSTER_NAME, 1));
  }

  /** MultipleInputs wraps each split, in a class that is not public. */
  static Object untagged(Object split) throws ReflectiveOperationException {
    boolean isTagged =
        split.getClass().getName().matches("org\\.apache\\.hadoop\\..*\\.TaggedInputSplit");
    return isTagged ? call(split, "getInputSplit") : split;
  }

  static Object call(Object target, String method) throws ReflectiveOperationException {
    return Reflection.method(target.getClass(), method, 0).invoke(target);
  }

  /** A format that makes its own splits, such as NLineInputFormat, gets just those. */
  private static boolean isOfPlainFile(Object split, Object format) throws NoSuchMethodException {
    if (split.getClass() == FileSplit.class) {
      return Reflection.method(format.getClass(), "getSplits", 1).getDeclaringClass()
          == FileInputFormat.class;
    }
    return split.getClass() == org.apache.hadoop.mapred.FileSplit.class
        && Reflection.method(format.getClass(), "getSplits", 2).getDeclaringClass()
            == org.apache.hadoop.mapred.FileInputFormat.class;
  }

  private static FileSplit asFileSplit(Object split) {
    if (split instanceof FileSplit) {
      return (FileSplit) split;
    }
    org.apache.hadoop.mapred.FileSplit old = (org.apache.hadoop.mapred.FileSplit) split;
    return new FileSplit(old.getPath(), old.getStart(), old.getLength(), null);
  }

  private static Kind kindOfFile(JobConf conf, Object format, Path path) throws Exception {
    Kind kind = kindOf(conf, format.getClass().getName());
    if (kind != Kind.WHOLE
        && (path.getName().matches(".*\\.(gz|bz2|deflate)")
            || new CompressionCodecFactory(conf).getCodec(path) == null)) {
      return kind;
    }
    Object where = conf.getUseNewMapper() ? context(conf) : path.getFileSystem(conf);
    boolean isSplittable =
        (Boolean)
            Reflection.method(format.getClass(), "isSplitable", 2).invoke(format, where, path);
    return isSplittable ? Kind.CUT_BY_FORMAT : Kind.WHOLE;
  }

  /** A split crosses to its task as bytes, as on a cluster. */
  @SuppressWarnings("unchecked")
  private static Out serialized(Object split, JobConf conf) throws IOException {
    Out out = new Out().text(split.getClass().getName());
    Serializer<Object> serializer =
        new SerializationFactory(conf).getSerializer((Class<Object>) split.getClass());
    if (serializer == null) {
      throw new IOException(
          "the split "
              + split.getClass().getName()
              + " is no Writable, so Hadoop cannot send it to a task");
    }
    serializer.open(out);
    serializer.serialize(split);
    serializer.close();
    return out;
  }

  static Object deserialized(byte[] bytes, JobConf conf)
      throws IOException, ClassNotFoundException {
    In in = new In(bytes);
    Deserializer<?> deserializer =
        new SerializationFactory(conf).getDeserializer(conf.getClassByName(in.text()));
    deserializer.open(new ByteArrayInputStream(bytes, in.skip(0), bytes.length));
    return deserializer.deserialize(null);
  }

  /** Makes a file's split of either API, which may be tagged, stand for other bytes of the file. */
  static void recut(Object split, FileSplit extent)
      throws IOException, ReflectiveOperationException {
    Out bytes = new Out();
    extent.write(new DataOutputStream(bytes));
    ((Writable) untagged(split))
        .readFields(new DataInputStream(new ByteArrayInputStream(bytes.toArray())));
  }
}
