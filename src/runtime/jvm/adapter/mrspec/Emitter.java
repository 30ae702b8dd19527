package mrspec;

import java.nio.charset.StandardCharsets;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;

/** Gathers what a task emits, and sends it to mrspec in batches. */
final class Emitter {
  private static final int BATCH_BYTES = 1 << 20;

  /** mrspec ranks each batch's new keys among all that it knows, so fewer batches cost less. */
  private static final int RANKED_BATCH_BYTES = 16 << 20;

  private final Out batch = Out.of(Protocol.EMITTED);
  private final Out key = new Out();
  private final Out scratch = new Out();
  private long moment;
  private boolean hasMoved;

  /** {@code currentKey} is null where the moment alone tells the record. */
  synchronized void moveTo(long newMoment, Object currentKey) {
    moment = newMoment;
    Whereabouts.set(moment);
    if (!Worker.isForSpecs) {
      // To write down every key would slow a real run. A failure looks at this one.
      Whereabouts.keyInUse = currentKey;
      return;
    }
    hasMoved = true;
    key.emptied();
    if (currentKey != null) {
      Values.write(currentKey, key);
      Whereabouts.setKey(key);
    }
  }

  private Out begin(int kind) {
    if (hasMoved) {
      batch.number(Protocol.AT).number(moment).chunk(key);
      hasMoved = false;
    }
    return batch.number(kind);
  }

  synchronized void shuffled(int partition, Out sortKey, Out value, boolean needsRank) {
    begin(Protocol.SHUFFLED).number(partition).chunk(sortKey).chunk(value);
    sendIfOver(needsRank ? RANKED_BATCH_BYTES : BATCH_BYTES);
  }

  /** {@code file} is the name that the record's file has, or would have. */
  synchronized void output(String file, Object outputKey, Object value, String separator) {
    writeOutput(begin(Protocol.OUTPUT), scratch, file, outputKey, value, separator);
    sendIfOver(BATCH_BYTES);
  }

  /** Writes a record as values, and as the line that TextOutputFormat would make of it. */
  static void writeOutput(
      Out out, Out scratch, String file, Object key, Object value, String separator) {
    out.text(file)
        .chunk(Values.write(key, scratch.emptied()))
        .chunk(Values.write(value, scratch.emptied()));
    scratch.emptied();
    // HBase's own text for a row leaves out the values.
    boolean isOfTable = file.startsWith(Captured.NOT_A_FILE);
    appendText(key, scratch);
    if (!isNothing(key) && !isNothing(value)) {
      appendText(separator, scratch);
    }
    appendText(isOfTable ? Optionals.plainIfOfHbase(value) : value, scratch);
    if (!isNothing(key) || !isNothing(value)) {
      scratch.write('\n');
    }
    out.chunk(scratch);
  }

  private static boolean isNothing(Object side) {
    return side == null || side instanceof NullWritable;
  }

  private static void appendText(Object side, Out line) {
    if (side instanceof Text) {
      line.write(((Text) side).getBytes(), 0, ((Text) side).getLength());
    } else if (!isNothing(side)) {
      byte[] text = String.valueOf(Values.text(side)).getBytes(StandardCharsets.UTF_8);
      line.write(text, 0, text.length);
    }
  }

  private void sendIfOver(int bytes) {
    if (batch.length > bytes) {
      Channel.ask(batch);
      batch.emptied().number(Protocol.EMITTED);
      // A combiner may have run meanwhile.
      Whereabouts.set(moment);
      Whereabouts.setKey(key);
      hasMoved = Worker.isForSpecs;
    }
  }

  /** Adds what has not been sent to the reply. */
  synchronized Out finish(Out reply) {
    reply.write(batch.bytes, 1, batch.length - 1);
    return reply;
  }
}
