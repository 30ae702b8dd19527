package demo;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Shows a job with no driver, and a counter for lines that cannot be used. */
public final class MaxTemperature {
  private MaxTemperature() {}

  /** Emits each line's year and reading. */
  public static final class Readings extends Mapper<LongWritable, Text, Text, LongWritable> {
    private final Pattern usable =
        Pattern.compile("\\s*(\\d{4})-\\d\\d-\\d\\d\\s+([-+]?\\d{1,18})\\s*");

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Matcher fields = usable.matcher(line.toString());
      if (fields.matches()) {
        context.write(new Text(fields.group(1)), new LongWritable(Long.parseLong(fields.group(2))));
      } else {
        context.getCounter("records", "malformed").increment(1);
      }
    }
  }

  /** Serves as the combiner too. */
  public static final class Largest extends Reducer<Text, LongWritable, Text, LongWritable> {
    @Override
    protected void reduce(Text year, Iterable<LongWritable> readings, Context context)
        throws IOException, InterruptedException {
      long largest = Long.MIN_VALUE;
      for (LongWritable reading : readings) {
        largest = Math.max(largest, reading.get());
      }
      context.write(year, new LongWritable(largest));
    }
  }
}
