package mrspec;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Arrays;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.KeyValueLineRecordReader;

/** A map task's records: from mrspec, or from the job's own reader. */
final class MapInput implements Closeable {
  /** The job's own reader, under either API. */
  interface OwnReader extends Closeable {
    /** Sets {@link #key} and {@link #value}, if there is another record. */
    boolean next() throws IOException, InterruptedException;
  }

  /** Of the task's API. */
  final Object split;

  Object key;
  Object value;
  OwnReader ownReader;

  private final Task task;
  private final Sources.Kind kind;
  private final long identityOfFile;
  private final long start;
  private final Counter taken;
  private final Feed feed;

  /** Of the own reader's records, the task takes those whose index, modulo turns, is turn. */
  private final int turn;

  private final int turns;
  private long ownRecords;
  private Type[] recordTypes;
  private boolean makesFreshObjects = Scene.current.experiment == Scene.Experiment.FRESH_OBJECTS;

  MapInput(Task task) throws Exception {
    this.task = task;
    In request = task.request;
    kind = Sources.Kind.values()[request.count()];
    String uri = request.text();
    byte[] serialized = request.chunk();
    start = request.number();
    long length = request.number();
    turn = request.count();
    turns = request.count();
    feed = new Feed(request);
    taken = task.takenCounter();
    identityOfFile = uri.isEmpty() ? Arrays.hashCode(serialized) : uri.hashCode();
    if (serialized.length > 0) {
      split = Sources.deserialized(serialized, task.conf);
      if (kind != Sources.Kind.WHOLE) {
        Sources.recut(split, new FileSplit(new Path(uri), start, length, null));
      }
    } else if (task.conf.getUseNewMapper()) {
      split = new FileSplit(new Path(uri), start, length, null);
    } else {
      split = new org.apache.hadoop.mapred.FileSplit(new Path(uri), start, length, (String[]) null);
    }
  }

  boolean needsOwnReader() {
    return kind == Sources.Kind.CUT_BY_FORMAT || kind == Sources.Kind.WHOLE;
  }

  /** The objects that a reader of lines fills again and again. */
  Object newKey() {
    if (kind == Sources.Kind.RECORDS) {
      return TypedValues.blank(recordTypes()[0], task.conf);
    }
    return kind == Sources.Kind.LINES ? new LongWritable() : new Text();
  }

  Object newValue() {
    return kind == Sources.Kind.RECORDS
        ? TypedValues.blank(recordTypes()[1], task.conf)
        : new Text();
  }

  private Type[] recordTypes() {
    if (recordTypes == null) {
      recordTypes = Shapes.ofInput(task.conf);
    }
    return recordTypes;
  }

  /** Under the old API, the caller says which objects are to hold the next record. */
  void fillOnly(Object callersKey, Object callersValue) {
    key = callersKey;
    value = callersValue;
    makesFreshObjects = false;
  }

  boolean next() throws IOException, InterruptedException {
    boolean hasRecord = needsOwnReader() ? nextOfOwnReader() : nextFromFeed();
    if (hasRecord) {
      taken.increment(1);
    } else {
      task.moveOffRecords(Whereabouts.CLEANUP);
    }
    return hasRecord;
  }

  private boolean nextOfOwnReader() throws IOException, InterruptedException {
    task.moveOffRecords(Whereabouts.UNKNOWN);
    while (ownReader.next()) {
      if (ownRecords++ % turns == turn) {
        long identity = Chance.mix(Chance.mix(identityOfFile, start), ownRecords);
        task.moveToRecord(ownRecords, identity, Arrays.asList(key, value));
        return true;
      }
    }
    return false;
  }

  private boolean nextFromFeed() throws IOException {
    In record = feed.next();
    if (record == null) {
      return false;
    }
    long offset = record.number();
    if (key == null || makesFreshObjects) {
      key = newKey();
      value = newValue();
    }
    if (kind == Sources.Kind.RECORDS) {
      task.moveOffRecords(Whereabouts.UNKNOWN);
      key = TypedValues.readInto(key, record, recordTypes()[0], "input.key", task.conf);
      value = TypedValues.readInto(value, record, recordTypes()[1], "input.value", task.conf);
    } else {
      readLine(offset, record);
    }
    task.moveToRecord(
        offset, Chance.mix(identityOfFile, offset), kind == Sources.Kind.RECORDS ? key : null);
    return true;
  }

  private void readLine(long offset, In record) {
    if (kind == Sources.Kind.LINES) {
      int length = record.count();
      ((LongWritable) key).set(offset);
      ((Text) value).set(record.bytes, record.skip(length), length);
      return;
    }
    byte[] line = record.chunk();
    byte separator =
        (byte)
            task.conf
                .get("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t")
                .charAt(0);
    int cut = KeyValueLineRecordReader.findSeparator(line, 0, line.length, separator);
    KeyValueLineRecordReader.setKeyValue((Text) key, (Text) value, line, line.length, cut);
  }

  @Override
  public void close() throws IOException {
    if (ownReader != null) {
      ownReader.close();
    }
  }
}
