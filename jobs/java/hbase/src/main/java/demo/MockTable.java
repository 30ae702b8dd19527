package demo;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Shows a job with no input, which writes rows with random ids to an HBase table.
 *
 * <p>Its settings are {@code mock.rows}, {@code mock.table}, {@code mock.columns} with commas
 * between them, and {@code mock.value}: {@code number} for the clock, or {@code string}.
 */
public final class MockTable extends Configured implements Tool {
  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(HBaseConfiguration.create(), new MockTable(), arguments));
  }

  @Override
  public int run(String[] arguments) throws Exception {
    Job job = Job.getInstance(getConf(), "mock table");
    job.setJarByClass(MockTable.class);
    job.setInputFormatClass(OneEmptySplit.class);
    job.setMapperClass(Rows.class);
    TableMapReduceUtil.initTableReducerJob(getConf().get("mock.table", "A"), null, job);
    job.setNumReduceTasks(0);
    // A second attempt would write other rows besides.
    job.setSpeculativeExecution(false);
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** Reads no record, and makes all the rows. */
  public static final class Rows
      extends Mapper<NullWritable, NullWritable, ImmutableBytesWritable, Put> {
    private final Random random = new Random();

    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Configuration conf = context.getConfiguration();
      String[] columns = conf.getTrimmedStrings("mock.columns", "E:E");
      String kind = conf.getTrimmed("mock.value", "number");
      for (long left = conf.getLong("mock.rows", 10_000); left > 0; left--) {
        Put row = new Put(Bytes.toBytes(UUID.randomUUID().toString()));
        for (String column : columns) {
          String[] parts = column.split(":", 2);
          if (parts.length < 2) {
            throw new IOException("write the column `" + column + "` as family:qualifier");
          }
          row.addColumn(Bytes.toBytes(parts[0]), Bytes.toBytes(parts[1]), cell(kind));
        }
        context.write(new ImmutableBytesWritable(row.getRow()), row);
      }
    }

    private byte[] cell(String kind) throws IOException {
      switch (kind) {
        case "number":
          return Bytes.toBytes(System.currentTimeMillis());
        case "string":
          return Bytes.toBytes(String.format("%016x", random.nextLong()));
        default:
          throw new IOException("set mock.value to number or string");
      }
    }
  }

  /** Gives the job one map task, with no records. */
  public static final class OneEmptySplit extends InputFormat<NullWritable, NullWritable> {
    @Override
    public List<InputSplit> getSplits(JobContext context) {
      return Collections.singletonList(new EmptySplit());
    }

    @Override
    public RecordReader<NullWritable, NullWritable> createRecordReader(
        InputSplit split, TaskAttemptContext context) {
      return new NoRecords();
    }
  }

  /** Hadoop sends it to the task, so it must be a Writable. */
  public static final class EmptySplit extends InputSplit implements Writable {
    @Override
    public long getLength() {
      return 0;
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) {}

    @Override
    public void readFields(DataInput in) {}
  }

  private static final class NoRecords extends RecordReader<NullWritable, NullWritable> {
    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() {
      return false;
    }

    @Override
    public NullWritable getCurrentKey() {
      return NullWritable.get();
    }

    @Override
    public NullWritable getCurrentValue() {
      return NullWritable.get();
    }

    @Override
    public float getProgress() {
      return 1;
    }

    @Override
    public void close() {}
  }
}
