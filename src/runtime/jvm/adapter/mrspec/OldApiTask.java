package mrspec;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.MapRunnable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs a task of the {@code mapred} API. */
@SuppressWarnings("unchecked")
final class OldApiTask {
  private final Task task;
  private final TaskConf conf;
  private RecordWriter<Object, Object> ofFormat;

  OldApiTask(Task task) {
    this.task = task;
    conf = task.conf;
  }

  void map(MapInput input) throws Exception {
    task.counters.split = (InputSplit) input.split;
    if (input.split instanceof FileSplit) {
      FileSplit file = (FileSplit) input.split;
      conf.set("mapreduce.map.input.file", file.getPath().toString());
      conf.setLong("mapreduce.map.input.start", file.getStart());
      conf.setLong("mapreduce.map.input.length", file.getLength());
    }
    RecordReader<Object, Object> own = input.needsOwnReader() ? openOwnReader(input) : null;
    OutputCollector<Object, Object> collector = collector();
    MapRunnable<Object, Object, Object, Object> runner =
        ReflectionUtils.newInstance(conf.getMapRunnerClass(), conf);
    runner.run(new Reader(input, own), collector, task.counters);
    input.close();
    closeOutput();
  }

  private RecordReader<Object, Object> openOwnReader(MapInput input) throws IOException {
    RecordReader<Object, Object> reader =
        conf.getInputFormat().getRecordReader((InputSplit) input.split, conf, task.counters);
    input.ownReader =
        new MapInput.OwnReader() {
          @Override
          public boolean next() throws IOException {
            return reader.next(input.key, input.value);
          }

          @Override
          public void close() throws IOException {
            reader.close();
          }
        };
    return reader;
  }

  void reduce(SortedInput input) throws Exception {
    boolean combines = task.stage == Task.Stage.COMBINE;
    OutputCollector<Object, Object> collector = collector();
    Class<?> reducerClass = combines ? conf.getCombinerClass() : conf.getReducerClass();
    Reducer<Object, Object, Object, Object> reducer =
        (Reducer<Object, Object, Object, Object>) ReflectionUtils.newInstance(reducerClass, conf);
    OldApiGroups groups = new OldApiGroups(task, input);
    while (groups.nextGroup()) {
      if (!combines) {
        task.counters.incrCounter(TaskCounter.REDUCE_INPUT_GROUPS, 1);
      }
      reducer.reduce(groups.key(), groups, collector, task.counters);
    }
    task.moveOffRecords(Whereabouts.CLEANUP);
    reducer.close();
    closeOutput();
  }

  private OutputCollector<Object, Object> collector() throws Exception {
    Task.Writer writer;
    if (task.writesOutput()) {
      ofFormat =
          conf.getOutputFormat()
              .getRecordWriter(
                  FileSystem.get(conf), conf, "part-" + Task.padded(task.number, 5), task.counters);
      writer = task.outputWriter(ofFormat::write);
    } else {
      writer = task.shuffleWriter();
    }
    return (key, value) -> {
      try {
        writer.write(key, value);
      } catch (InterruptedException interrupted) {
        throw new IOException(interrupted);
      }
    };
  }

  private void closeOutput() throws IOException {
    if (ofFormat != null) {
      ofFormat.close(task.counters);
    }
  }

  private static final class Reader implements RecordReader<Object, Object> {
    private final MapInput input;
    private final RecordReader<Object, Object> own;

    Reader(MapInput input, RecordReader<Object, Object> own) {
      this.input = input;
      this.own = own;
    }

    @Override
    public boolean next(Object key, Object value) throws IOException {
      input.fillOnly(key, value);
      try {
        return input.next();
      } catch (InterruptedException interrupted) {
        throw new IOException(interrupted);
      }
    }

    @Override
    public Object createKey() {
      return own == null ? input.newKey() : own.createKey();
    }

    @Override
    public Object createValue() {
      return own == null ? input.newValue() : own.createValue();
    }

    @Override
    public long getPos() throws IOException {
      return own == null ? 0 : own.getPos();
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void close() {}
  }
}
