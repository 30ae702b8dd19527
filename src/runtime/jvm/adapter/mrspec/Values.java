package mrspec;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import org.apache.hadoop.io.ArrayPrimitiveWritable;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.GenericWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ObjectWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.TwoDArrayWritable;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;

/** A job's objects as the values that a spec sees. values.rs reads them. */
final class Values {
  static final int NULL = 0;
  static final int BOOLEAN = 1;
  static final int INTEGER = 2;
  static final int FLOAT = 3;
  static final int DOUBLE = 4;
  static final int TEXT = 5;
  static final int LIST = 6;
  static final int MAP = 7;

  /** A value, and then its own text. */
  static final int WITH_TEXT = 8;

  private static final int DEEPEST = 500;

  private static final int MOST_INNER_VALUES = 1 << 22;

  private final Out out;
  private int written;

  /** The objects that are being written. A field that leads back to one is shown as null. */
  private final List<Object> outer = new ArrayList<>();

  private Values(Out out) {
    this.out = out;
  }

  static Out write(Object object, Out out) {
    new Values(out).write(object, 0);
    return out;
  }

  /** As in an output file. For an object with no toString, its fields stand in. */
  static String text(Object object) {
    if (object == null) {
      return "null";
    }
    return Reflection.lacksOwn(object.getClass(), "toString")
        ? object.getClass().getSimpleName() + Arrays.hashCode(write(object, new Out()).toArray())
        : object.toString();
  }

  private void write(Object object, int depth) {
    if (depth > DEEPEST || ++written > MOST_INNER_VALUES) {
      throw new Interruption.Refusal(
          "a record has more than " + DEEPEST + " levels or " + MOST_INNER_VALUES + " values",
          "Mark the field that leads to them `transient`.");
    }
    boolean leadsBack = depth > 0 && outer.stream().anyMatch(open -> open == object);
    Object plain = leadsBack ? null : plain(object);
    boolean isOwn =
        plain != null
            && !Reflection.isOfJdk(object.getClass())
            && !(object instanceof Enum)
            && !isHadoopsOwn(object);
    String text =
        isOwn && !Reflection.lacksOwn(object.getClass(), "toString") ? ownText(object) : null;
    if (text != null) {
      out.number(WITH_TEXT);
    }
    if (!writeScalar(plain)) {
      outer.add(object);
      writeInner(plain, depth + 1);
      outer.remove(outer.size() - 1);
    }
    if (text != null) {
      out.text(text);
    }
  }

  private static boolean isHadoopsOwn(Object object) {
    String name = object.getClass().getName();
    return name.startsWith("org.apache.hadoop.io.") && !(object instanceof ArrayWritable)
        || name.startsWith("org.apache.hadoop.hbase.")
        || name.startsWith("org.apache.avro.")
        || Optionals.isOfAvro(object);
  }

  /** Null if it has none to give, as when a field is not yet set. The job may never ask. */
  private static String ownText(Object object) {
    try {
      return object.toString();
    } catch (RuntimeException unusable) {
      return null;
    }
  }

  /** What a Writable of Hadoop's holds. Any other object is given back. */
  private static Object plain(Object object) {
    if (object == null || object instanceof NullWritable) {
      return null;
    } else if (object instanceof Text) {
      return object;
    } else if (object instanceof IntWritable) {
      return ((IntWritable) object).get();
    } else if (object instanceof LongWritable) {
      return ((LongWritable) object).get();
    } else if (object instanceof DoubleWritable) {
      return ((DoubleWritable) object).get();
    } else if (object instanceof FloatWritable) {
      return ((FloatWritable) object).get();
    } else if (object instanceof BooleanWritable) {
      return ((BooleanWritable) object).get();
    } else if (object instanceof VIntWritable
        || object instanceof VLongWritable
        || object instanceof ShortWritable
        || object instanceof ByteWritable) {
      return Long.valueOf(object.toString());
    } else if (object.getClass().getName().equals("org.apache.hadoop.io.UTF8")) {
      return object.toString();
    } else if (object instanceof BytesWritable) {
      return ((BytesWritable) object).copyBytes();
    } else if (object instanceof ArrayWritable) {
      return ((ArrayWritable) object).get();
    } else if (object instanceof TwoDArrayWritable) {
      return ((TwoDArrayWritable) object).get();
    } else if (object instanceof ArrayPrimitiveWritable) {
      return ((ArrayPrimitiveWritable) object).get();
    } else if (object instanceof GenericWritable) {
      return plain(((GenericWritable) object).get());
    } else if (object instanceof ObjectWritable) {
      return plain(((ObjectWritable) object).get());
    }
    return Optionals.plain(object);
  }

  private boolean writeScalar(Object plain) {
    if (plain == null) {
      out.number(NULL);
    } else if (plain instanceof Text) {
      out.number(TEXT).chunk(((Text) plain).getBytes(), 0, ((Text) plain).getLength());
    } else if (plain instanceof Boolean) {
      out.number(BOOLEAN).flag((Boolean) plain);
    } else if (plain instanceof Float) {
      out.number(FLOAT).number(Float.floatToIntBits((Float) plain) & 0xffffffffL);
    } else if (plain instanceof Double) {
      out.number(DOUBLE).number(Double.doubleToLongBits((Double) plain));
    } else if (plain instanceof Number
        && Reflection.isOfJdk(plain.getClass())
        && !(plain instanceof BigDecimal || plain instanceof BigInteger)) {
      out.number(INTEGER).number(((Number) plain).longValue());
    } else if (plain instanceof byte[]) {
      out.number(TEXT).chunk((byte[]) plain);
    } else if (plain instanceof ByteBuffer) {
      byte[] bytes = new byte[((ByteBuffer) plain).remaining()];
      ((ByteBuffer) plain).duplicate().get(bytes);
      out.number(TEXT).chunk(bytes);
    } else if (plain instanceof Enum) {
      out.number(TEXT).text(((Enum<?>) plain).name());
    } else if (plain instanceof Date || plain instanceof Calendar) {
      long millis =
          plain instanceof Date ? ((Date) plain).getTime() : ((Calendar) plain).getTimeInMillis();
      out.number(TEXT).text(Instant.ofEpochMilli(millis).toString());
    } else if (plain instanceof CharSequence
        || Reflection.isOfJdk(plain.getClass())
            && !(plain instanceof Iterable || plain instanceof Map || plain.getClass().isArray())) {
      out.number(TEXT)
          .text(Reflection.lacksOwn(plain.getClass(), "toString") ? "" : plain.toString());
    } else {
      return false;
    }
    return true;
  }

  private void writeInner(Object plain, int depth) {
    List<Object> items = items(plain);
    if (items != null) {
      out.number(LIST).number(items.size());
      for (Object item : items) {
        write(item, depth);
      }
      return;
    }
    Map<?, ?> entries = plain instanceof Map ? (Map<?, ?>) plain : fields(plain);
    out.number(MAP).number(entries.size());
    for (Map.Entry<?, ?> entry : entries.entrySet()) {
      write(entry.getKey(), depth);
      write(entry.getValue(), depth);
    }
  }

  /** Null for what is no list. A set with no order of its own is sorted by its items' text. */
  private static List<Object> items(Object plain) {
    List<Object> items = new ArrayList<>();
    if (plain.getClass().isArray()) {
      for (int index = 0; index < Array.getLength(plain); index++) {
        items.add(Array.get(plain, index));
      }
    } else if (plain instanceof Collection
        || plain.getClass().getSimpleName().equals("TupleWritable")) {
      ((Iterable<?>) plain).forEach(items::add);
    } else {
      return null;
    }
    if (plain instanceof Set && !(plain instanceof SortedSet || plain instanceof LinkedHashSet)) {
      items.sort(Comparator.comparing(Values::text));
    }
    return items;
  }

  static Map<String, Object> fields(Object object) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Field field : Reflection.dataFields(object.getClass())) {
      try {
        fields.put(field.getName(), field.get(object));
      } catch (IllegalAccessException impossible) {
        throw new IllegalStateException(impossible);
      }
    }
    return fields;
  }
}
