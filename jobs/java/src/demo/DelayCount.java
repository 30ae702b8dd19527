package demo;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Shows a driver with generic options, and a header that is known by its content. */
public final class DelayCount extends Configured implements Tool {
  private static final String WORK_TYPE = "workType";

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new DelayCount(), arguments));
  }

  @Override
  public int run(String[] arguments) throws Exception {
    if (arguments.length != 2) {
      System.err.println("Usage: DelayCount -D workType=departure|arrival INPUT OUTPUT");
      return 2;
    }
    Job job = Job.getInstance(getConf(), "delay count");
    job.setJarByClass(DelayCount.class);
    job.setMapperClass(Delays.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, new Path(arguments[0]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** Emits the year and month of each flight that was late. */
  public static final class Delays extends Mapper<LongWritable, Text, Text, LongWritable> {
    /** From 1. */
    private int column;

    @Override
    protected void setup(Context context) {
      column = columnOfDelay(context.getConfiguration());
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      List<String> fields = fieldsOf(line.toString());
      if (fields.stream().allMatch(String::isEmpty) || fields.get(0).equalsIgnoreCase("Year")) {
        return;
      }
      if (fields.size() < column) {
        throw new IOException(
            "a flight needs at least " + column + " fields with commas between them");
      }
      String delay = fields.get(column - 1);
      if (delay.isEmpty() || delay.equalsIgnoreCase("NA")) {
        return;
      }
      String month = Integer.parseInt(fields.get(0)) + "," + Integer.parseInt(fields.get(1));
      if (Double.parseDouble(delay) > 0) {
        context.write(new Text(month), new LongWritable(1));
      }
    }
  }

  private static int columnOfDelay(Configuration conf) {
    switch (conf.getTrimmed(WORK_TYPE, "")) {
      case "arrival":
        return 15;
      case "departure":
        return 16;
      default:
        throw new IllegalArgumentException("set " + WORK_TYPE + " to departure or arrival");
    }
  }

  /** A comma in quotes parts no fields. */
  private static List<String> fieldsOf(String line) {
    List<String> fields = new ArrayList<>();
    StringBuilder field = new StringBuilder();
    boolean isInQuotes = false;
    for (char letter : line.toCharArray()) {
      if (letter == '"') {
        isInQuotes = !isInQuotes;
      } else if (letter == ',' && !isInQuotes) {
        fields.add(field.toString().trim());
        field.setLength(0);
      } else {
        field.append(letter);
      }
    }
    fields.add(field.toString().trim());
    return fields;
  }
}
