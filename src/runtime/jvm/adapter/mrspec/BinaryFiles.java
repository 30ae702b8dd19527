package mrspec;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Reads the output files that mrspec itself cannot. */
final class BinaryFiles {
  /** Takes each record. */
  interface Records {
    void add(Object key, Object value);
  }

  private BinaryFiles() {}

  /** The records of a SequenceFile or an Avro file. {@code path} is on this machine. */
  static void read(String path, Out reply) throws IOException {
    Out scratch = new Out();
    Records records =
        (key, value) ->
            Emitter.writeOutput(reply.number(Protocol.OUTPUT), scratch, "part", key, value, "\t");
    try (InputStream start = new FileInputStream(path)) {
      if (start.read() == 'S') {
        readSequenceFile(new File(path), records);
      } else if (Optionals.AVRO != null) {
        Optionals.AVRO.readFile(new File(path), records);
      } else {
        throw Interruption.refuse(
            "it wrote an Avro file, which mrspec needs avro-mapred to read",
            "Add that to the project's dependencies.");
      }
    }
  }

  /** The bytes of a file that is compressed in a way which only Hadoop knows. */
  static void unpack(String path, Out reply) throws IOException {
    CompressionCodec codec =
        new CompressionCodecFactory(new Configuration()).getCodec(new Path(path));
    try (InputStream packed = new FileInputStream(path)) {
      IOUtils.copyBytes(codec == null ? packed : codec.createInputStream(packed), reply, 1 << 16);
    }
  }

  private static void readSequenceFile(File file, Records records) throws IOException {
    Configuration conf = new Configuration();
    Optionals.addSerializations(conf);
    try (SequenceFile.Reader reader =
        new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(file.toURI())))) {
      for (Object key = reader.next((Object) null); key != null; key = reader.next((Object) null)) {
        records.add(key, reader.getCurrentValue((Object) null));
      }
    }
  }
}
