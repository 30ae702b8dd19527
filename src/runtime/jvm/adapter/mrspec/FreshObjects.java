package mrspec;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.WritableSerialization;

/** Gives a new object for each record. A job that passes only this way keeps one that it got. */
final class FreshObjects extends WritableSerialization {
  static void install(Configuration conf) {
    conf.set(
        "io.serializations",
        FreshObjects.class.getName() + "," + conf.get("io.serializations", ""));
  }

  @Override
  public Deserializer<Writable> getDeserializer(Class<Writable> type) {
    Deserializer<Writable> reusing = super.getDeserializer(type);
    return new Deserializer<Writable>() {
      @Override
      public void open(InputStream in) throws IOException {
        reusing.open(in);
      }

      @Override
      public Writable deserialize(Writable reused) throws IOException {
        return reusing.deserialize(null);
      }

      @Override
      public void close() throws IOException {
        reusing.close();
      }
    };
  }
}
