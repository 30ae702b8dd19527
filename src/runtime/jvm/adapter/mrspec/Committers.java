package mrspec;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/** A job's committer, under either API. */
final class Committers {
  private Committers() {}

  static OutputCommitter of(JobConf conf, TaskAttemptContext context)
      throws IOException, InterruptedException {
    return OutputFormats.isNewApi(conf)
        ? OutputFormats.newFormat(conf).getOutputCommitter(context)
        : conf.getOutputCommitter();
  }

  /** A context that the committers of both APIs take. */
  static final class Context extends TaskAttemptContextImpl {
    Context(JobConf conf, TaskAttemptID id) {
      super(conf, org.apache.hadoop.mapred.TaskAttemptID.downgrade(id));
    }

    JobContextImpl getJobContext() {
      return new JobContextImpl(getJobConf(), getJobID(), Reporter.NULL);
    }
  }
}
