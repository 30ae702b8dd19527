package mrspec;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Type;
import org.apache.hadoop.conf.Configuration;

/** The libraries that a job may or may not have. Their code here is compiled only if it does. */
final class Optionals {
  /** What the adapter knows of one library's objects. */
  abstract static class Library {
    /** Whether the object is one of the library's. */
    abstract boolean owns(Object object);

    /** One of its objects as maps, lists and scalars. */
    abstract Object plain(Object object);

    /** Null if the type is none of the library's. */
    abstract Object make(Object typed, Type type, String role, Configuration conf)
        throws IOException, ReflectiveOperationException;
  }

  /** What only Avro needs. */
  abstract static class Avro extends Library {
    abstract Object moveInto(Object reused, Object made);

    abstract void readFile(File file, BinaryFiles.Records records) throws IOException;
  }

  /** What only HBase needs. */
  abstract static class Hbase extends Library {
    abstract Object rowOf(Object mutation) throws IOException;

    abstract void addSerializations(Configuration conf);
  }

  /** Each is null if the job does not have that library. */
  static final Avro AVRO = (Avro) load("mrspec.AvroValues");

  private static final Hbase HBASE = (Hbase) load("mrspec.HbaseValues");

  private Optionals() {}

  private static Object load(String name) {
    try {
      return Class.forName(name).getDeclaredConstructor().newInstance();
    } catch (ReflectiveOperationException notCompiled) {
      return null;
    }
  }

  static boolean isOfAvro(Object object) {
    return AVRO != null && AVRO.owns(object);
  }

  /** Any other object is given back. */
  static Object plain(Object object) {
    return isOfAvro(object) ? AVRO.plain(object) : plainIfOfHbase(object);
  }

  static Object plainIfOfHbase(Object object) {
    return HBASE != null && HBASE.owns(object) ? HBASE.plain(object) : object;
  }

  static Object make(Object typed, Type type, String role, Configuration conf)
      throws IOException, ReflectiveOperationException {
    Object made = AVRO == null ? null : AVRO.make(typed, type, role, conf);
    return made != null || HBASE == null ? made : HBASE.make(typed, type, role, conf);
  }

  static Object moveInto(Object reused, Object made) {
    return AVRO == null ? made : AVRO.moveInto(reused, made);
  }

  static Object rowOf(Object mutation) throws IOException {
    return HBASE.rowOf(mutation);
  }

  static void addSerializations(Configuration conf) {
    if (HBASE != null) {
      HBASE.addSerializations(conf);
    }
  }
}
