package mrspec;

import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.counters.GenericCounter;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.hadoop.mapreduce.task.ReduceContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs a task of the {@code mapreduce} API in Hadoop's own contexts, which reuse objects. */
@SuppressWarnings("unchecked")
final class NewApiTask {
  private final Task task;
  private final TaskConf conf;
  private RecordWriter<Object, Object> ofFormat;

  NewApiTask(Task task) {
    this.task = task;
    conf = task.conf;
  }

  void map(MapInput input) throws Exception {
    MapContextImpl<Object, Object, Object, Object> context =
        new MapContextImpl<Object, Object, Object, Object>(
            conf,
            task.id,
            new Reader(input),
            writer(),
            null,
            task.counters,
            (InputSplit) input.split) {
          @Override
          public OutputCommitter getOutputCommitter() {
            return committer();
          }
        };
    Mapper<Object, Object, Object, Object> mapper =
        (Mapper<Object, Object, Object, Object>)
            ReflectionUtils.newInstance(context.getMapperClass(), conf);
    Mapper<Object, Object, Object, Object>.Context wrapped =
        new WrappedMapper<Object, Object, Object, Object>().getMapContext(context);
    if (input.needsOwnReader()) {
      openOwnReader(input, wrapped);
    }
    mapper.run(wrapped);
    input.close();
    closeOutput(wrapped);
  }

  private void openOwnReader(MapInput input, TaskAttemptContext context) throws Exception {
    InputSplit split = (InputSplit) input.split;
    RecordReader<?, ?> reader =
        ((InputFormat<?, ?>) Sources.newFormat(conf)).createRecordReader(split, context);
    reader.initialize(split, context);
    input.ownReader =
        new MapInput.OwnReader() {
          @Override
          public boolean next() throws IOException, InterruptedException {
            if (!reader.nextKeyValue()) {
              return false;
            }
            input.key = reader.getCurrentKey();
            input.value = reader.getCurrentValue();
            return true;
          }

          @Override
          public void close() throws IOException {
            reader.close();
          }
        };
  }

  void reduce(SortedInput input) throws Exception {
    boolean combines = task.stage == Task.Stage.COMBINE;
    Counter groups =
        combines ? new GenericCounter() : task.counters.getCounter(TaskCounter.REDUCE_INPUT_GROUPS);
    Class<Object> keyClass = (Class<Object>) conf.getMapOutputKeyClass();
    Class<Object> valueClass = (Class<Object>) conf.getMapOutputValueClass();
    RawComparator<Object> grouping = Shuffle.grouping(conf, task.stage);
    ReduceContextImpl<Object, Object, Object, Object> context =
        new ReduceContextImpl<Object, Object, Object, Object>(
            conf,
            task.id,
            input,
            groups,
            task.takenCounter(),
            writer(),
            null,
            task.counters,
            grouping,
            keyClass,
            valueClass) {
          @Override
          public boolean nextKey() throws IOException, InterruptedException {
            task.moveOffRecords(Whereabouts.UNKNOWN);
            if (!super.nextKey()) {
              task.moveOffRecords(Whereabouts.CLEANUP);
              return false;
            }
            input.beginGroup(getCurrentKey());
            return true;
          }

          @Override
          public OutputCommitter getOutputCommitter() {
            return committer();
          }
        };
    Class<?> reducerClass = combines ? context.getCombinerClass() : context.getReducerClass();
    Reducer<Object, Object, Object, Object> reducer =
        (Reducer<Object, Object, Object, Object>) ReflectionUtils.newInstance(reducerClass, conf);
    Reducer<Object, Object, Object, Object>.Context wrapped =
        new WrappedReducer<Object, Object, Object, Object>().getReducerContext(context);
    reducer.run(wrapped);
    closeOutput(wrapped);
  }

  private OutputCommitter committer() {
    try {
      return task.committer();
    } catch (IOException | InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }

  private RecordWriter<Object, Object> writer() throws Exception {
    if (!task.writesOutput()) {
      return new Writer(task.shuffleWriter());
    }
    ofFormat =
        OutputFormats.newFormat(conf)
            .getRecordWriter(new TaskAttemptContextImpl(conf, task.id, task.counters));
    return new Writer(task.outputWriter(ofFormat::write));
  }

  private void closeOutput(TaskAttemptContext context) throws IOException, InterruptedException {
    if (ofFormat != null) {
      ofFormat.close(context);
    }
  }

  private static final class Writer extends RecordWriter<Object, Object> {
    private final Task.Writer writer;

    Writer(Task.Writer writer) {
      this.writer = writer;
    }

    @Override
    public void write(Object key, Object value) throws IOException, InterruptedException {
      writer.write(key, value);
    }

    @Override
    public void close(TaskAttemptContext context) {}
  }

  private static final class Reader extends RecordReader<Object, Object> {
    private final MapInput input;

    Reader(MapInput input) {
      this.input = input;
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() throws IOException, InterruptedException {
      return input.next();
    }

    @Override
    public Object getCurrentKey() {
      return input.key;
    }

    @Override
    public Object getCurrentValue() {
      return input.value;
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void close() {}
  }
}
