package mrspec;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** The records between mappers and reducers as bytes, by the job's own serialization. */
@SuppressWarnings("unchecked")
final class Shuffle {
  static final String SORT_COMPARATOR = "mapreduce.job.output.key.comparator.class";

  /** How a key goes to mrspec. The commonest go in a form whose bytes sort as the keys do. */
  enum KeyForm {
    /** Without the length that it starts with. */
    TEXT,
    /** With its sign turned over. */
    SIGNED,
    /** As it is. mrspec asks for its place among the other keys. */
    RANKED;

    static KeyForm of(JobConf conf) {
      String keyClass =
          conf.get(
              "mapreduce.map.output.key.class",
              conf.get("mapreduce.job.output.key.class", LongWritable.class.getName()));
      if (conf.get(SORT_COMPARATOR) != null) {
        return RANKED;
      }
      if (keyClass.equals(IntWritable.class.getName())
          || keyClass.equals(LongWritable.class.getName())) {
        return SIGNED;
      }
      return keyClass.equals(Text.class.getName()) ? TEXT : RANKED;
    }

    void makeSortable(Out key) {
      if (this == SIGNED) {
        key.bytes[0] ^= (byte) 0x80;
      } else if (this == TEXT) {
        int prefix = WritableUtils.decodeVIntSize(key.bytes[0]);
        key.length -= prefix;
        System.arraycopy(key.bytes, prefix, key.bytes, 0, key.length);
      }
    }

    /** It may change {@code sortable}. */
    byte[] serialized(byte[] sortable) {
      if (this == SIGNED) {
        sortable[0] ^= (byte) 0x80;
      }
      if (this != TEXT) {
        return sortable;
      }
      try {
        Out key = new Out();
        WritableUtils.writeVInt(new DataOutputStream(key), sortable.length);
        key.write(sortable, 0, sortable.length);
        return key.toArray();
      } catch (IOException impossible) {
        throw new UncheckedIOException(impossible);
      }
    }
  }

  /** The keys, or the values. */
  static final class Side {
    final Class<Object> type;
    final Out bytes = new Out();
    final DataInputBuffer unread = new DataInputBuffer();
    private final String name;
    private final Serialization<Object> serialization;
    private Serializer<Object> serializer;
    private Deserializer<Object> deserializer;

    Side(String name, Class<?> type, SerializationFactory factory) {
      this.name = name;
      this.type = (Class<Object>) type;
      serialization = factory.getSerialization(this.type);
      if (serialization == null) {
        throw Interruption.refuse(
            "its "
                + name
                + "s are of the class "
                + type.getName()
                + ", which Hadoop cannot serialize",
            "Let that class implement Writable, or emit another.");
      }
    }

    Out write(Object object) throws IOException {
      if (object == null) {
        throw new NullPointerException(
            "it emitted null as a "
                + name
                + ", where Hadoop needs an object such as NullWritable.get()");
      }
      if (object.getClass() != type) {
        throw new IOException(
            "Type mismatch in "
                + name
                + ": expected "
                + type.getName()
                + ", received "
                + object.getClass().getName());
      }
      if (serializer == null) {
        serializer = serialization.getSerializer(type);
        serializer.open(bytes);
      }
      bytes.emptied();
      serializer.serialize(object);
      return bytes;
    }

    Object read(byte[] data, int start, int length, Object reused) throws IOException {
      if (deserializer == null) {
        deserializer = serialization.getDeserializer(type);
        deserializer.open(unread);
      }
      unread.reset(data, start, length);
      return deserializer.deserialize(reused);
    }

    Object read(byte[] data) throws IOException {
      return read(data, 0, data.length, null);
    }

    Object read(DataInputBuffer data, Object reused) throws IOException {
      return read(
          data.getData(), data.getPosition(), data.getLength() - data.getPosition(), reused);
    }
  }

  final Side keys;
  final Side values;
  final KeyForm keyForm;
  private final JobConf conf;

  Shuffle(JobConf conf) {
    this.conf = conf;
    SerializationFactory factory = new SerializationFactory(conf);
    keys = new Side("key", conf.getMapOutputKeyClass(), factory);
    values = new Side("value", conf.getMapOutputValueClass(), factory);
    keyForm = KeyForm.of(conf);
  }

  static boolean needsRanks(JobConf conf) {
    return KeyForm.of(conf) == KeyForm.RANKED;
  }

  static RawComparator<Object> sorting(JobConf conf) {
    Class<?> keyClass = conf.getMapOutputKeyClass();
    if (conf.get(SORT_COMPARATOR) == null && !WritableComparable.class.isAssignableFrom(keyClass)) {
      throw Interruption.refuse(
          "its keys are of the class " + keyClass.getName() + ", which Hadoop cannot sort",
          "Let that class implement WritableComparable. If the job has no reducers, say `reducers:"
              + " 0`.");
    }
    return conf.getOutputKeyComparator();
  }

  static RawComparator<Object> grouping(JobConf conf, Task.Stage stage) {
    String setting =
        stage == Task.Stage.COMBINE
            ? "mapreduce.job.combiner.group.comparator.class"
            : "mapreduce.job.output.group.comparator.class";
    Class<?> own = conf.getClass(setting, null);
    return own == null
        ? sorting(conf)
        : (RawComparator<Object>) ReflectionUtils.newInstance(own, conf);
  }

  Object readKey(DataInputBuffer data, Object reused) throws IOException {
    return keys.read(data, reused);
  }

  Object readValue(DataInputBuffer data, Object reused) throws IOException {
    return values.read(data, reused);
  }

  void emit(Object key, Object value, Partitions partitions, int firstPartition, Emitter emitter)
      throws IOException {
    keys.write(key);
    values.write(value);
    int partition = firstPartition + partitions.of(key, value, keys.bytes);
    if (Scene.current.experiment == Scene.Experiment.WATCH_CLOSELY) {
      Suspicions.noteShuffled(conf, this, key, value, partition);
    }
    keyForm.makeSortable(keys.bytes);
    emitter.shuffled(partition, keys.bytes, values.bytes, keyForm == KeyForm.RANKED);
  }

  /** Shows a record as a reducer would get it. */
  void show(Object key, Object value, Emitter emitter) throws IOException {
    Object keyCopy = keys.read(keys.write(key).toArray());
    Object valueCopy = values.read(values.write(value).toArray());
    if (Scene.current.experiment == Scene.Experiment.WATCH_CLOSELY) {
      Suspicions.noteShuffled(conf, this, key, value, 0);
    }
    emitter.output("part", keyCopy, valueCopy, "\t");
  }

  /** The records that a spec gives a reducer or a combiner, as a mapper would have emitted them. */
  void encodeTyped(In request, Out reply) throws IOException {
    Type[] types = Shapes.ofShuffle(conf);
    while (request.hasMore()) {
      Object key = TypedValues.read(request, types[0], "shuffle.key", conf);
      Object value = TypedValues.read(request, types[1], "shuffle.value", conf);
      keys.write(key);
      values.write(value);
      if (Scene.current.experiment == Scene.Experiment.WATCH_CLOSELY) {
        Suspicions.noteShuffled(conf, this, key, value, 0);
      }
      keyForm.makeSortable(keys.bytes);
      reply.number(Protocol.SHUFFLED).number(0).chunk(keys.bytes).chunk(values.bytes);
    }
  }

  void decode(In request, Out reply) throws IOException {
    while (request.hasMore()) {
      Values.write(keys.read(keyForm.serialized(request.chunk())), reply);
      Values.write(values.read(request.chunk()), reply);
    }
  }
}
