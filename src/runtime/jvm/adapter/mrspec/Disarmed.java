package mrspec;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/**
 * A job on its way through Hadoop's client. The client would copy its jars and ask its formats,
 * which may connect to a database. So it is shown a job with none of those.
 */
final class Disarmed {
  private static final String[] SHIPPED = {
    "tmpjars", "tmpfiles", "tmparchives", "mapreduce.job.jar", CacheFiles.FILES, CacheFiles.ARCHIVES
  };

  private final JobConf conf;
  private final JobConf asSubmitted;
  private final Map<String, String> replaced = new HashMap<>();

  Disarmed(JobConf conf) {
    this.conf = conf;
    asSubmitted = new JobConf(conf);
    for (String name : SHIPPED) {
      replace(name, null);
    }
    replace("mapred.mapper.new-api", "true");
    replace("mapred.reducer.new-api", "true");
    replace(Sources.NEW_FORMAT, NoInput.class.getName());
    replace(OutputFormats.NEW_FORMAT, NullOutputFormat.class.getName());
  }

  private void replace(String name, String value) {
    replaced.put(name, conf.getRaw(name));
    setOrUnset(name, value);
  }

  private void setOrUnset(String name, String value) {
    if (value == null) {
      conf.unset(name);
    } else {
      conf.set(name, value);
    }
  }

  /** Gives the driver its settings back, and gives a copy of them as they were submitted. */
  JobConf restore() {
    replaced.forEach(this::setOrUnset);
    return asSubmitted;
  }

  /** A format with no splits. */
  static final class NoInput extends InputFormat<Object, Object> {
    @Override
    public List<InputSplit> getSplits(JobContext context) {
      return Collections.emptyList();
    }

    @Override
    public RecordReader<Object, Object> createRecordReader(
        InputSplit split, TaskAttemptContext context) {
      throw new IllegalStateException("there is no split to read");
    }
  }
}
