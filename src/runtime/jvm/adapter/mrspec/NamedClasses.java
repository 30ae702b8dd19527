package mrspec;

import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Map;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.util.StringUtils;

/** The driver of a job file that names classes, and no driver. */
final class NamedClasses {
  /** A key of the job file, with what its class must be, and its setting, under each API. */
  private enum Role {
    MAPPER(
        "mapper",
        Mapper.class,
        "mapreduce.job.map.class",
        org.apache.hadoop.mapred.Mapper.class,
        "mapred.mapper.class"),
    COMBINER(
        "combiner",
        Reducer.class,
        "mapreduce.job.combine.class",
        org.apache.hadoop.mapred.Reducer.class,
        "mapred.combiner.class"),
    REDUCER(
        "reducer",
        Reducer.class,
        "mapreduce.job.reduce.class",
        org.apache.hadoop.mapred.Reducer.class,
        "mapred.reducer.class"),
    PARTITIONER(
        "partitioner",
        Partitioner.class,
        "mapreduce.job.partitioner.class",
        org.apache.hadoop.mapred.Partitioner.class,
        "mapred.partitioner.class"),
    INPUT(
        "inputformat",
        InputFormat.class,
        Sources.NEW_FORMAT,
        org.apache.hadoop.mapred.InputFormat.class,
        Sources.OLD_FORMAT),
    OUTPUT(
        "outputformat",
        OutputFormat.class,
        OutputFormats.NEW_FORMAT,
        org.apache.hadoop.mapred.OutputFormat.class,
        OutputFormats.OLD_FORMAT),
    SORT("sort_comparator", Shuffle.SORT_COMPARATOR),
    GROUP("grouping_comparator", "mapreduce.job.output.group.comparator.class");

    final String key;
    final Class<?> newType;
    final String newSetting;
    final Class<?> oldType;
    final String oldSetting;

    Role(String key, Class<?> newType, String newSetting, Class<?> oldType, String oldSetting) {
      this.key = key;
      this.newType = newType;
      this.newSetting = newSetting;
      this.oldType = oldType;
      this.oldSetting = oldSetting;
    }

    Role(String key, String setting) {
      this(key, RawComparator.class, setting, RawComparator.class, setting);
    }
  }

  private final Map<String, String> names;
  private boolean isOldApi;

  NamedClasses(Map<String, String> names) {
    this.names = names;
  }

  /** Whether the job is only taken to write text, since its file does not say how it writes. */
  boolean leavesOutputOpen() {
    return !names.isEmpty() && !names.containsKey(Role.OUTPUT.key);
  }

  void submit(DriverRun run) throws Exception {
    Role first = names.containsKey(Role.MAPPER.key) ? Role.MAPPER : Role.REDUCER;
    isOldApi = first.oldType.isAssignableFrom(ClassNames.find(names.get(first.key), first.key));
    JobConf conf = new JobConf();
    conf.setUseNewMapper(!isOldApi);
    conf.setUseNewReducer(!isOldApi);
    for (Role role : Role.values()) {
      if (names.containsKey(role.key)) {
        conf.set(isOldApi ? role.oldSetting : role.newSetting, classFor(role).getName());
      }
    }
    setRecordClasses(conf);
    conf.set(Sources.FOLDERS, StringUtils.escapeString(run.input));
    conf.set(OutputFormats.FOLDER, run.output);
    Optionals.addSerializations(conf);
    if (run.realCluster == null) {
      run.submit(conf);
    } else {
      StandIns.exit(Job.getInstance(conf).waitForCompletion(true) ? 0 : 1);
    }
  }

  private Class<?> classFor(Role role) throws IOException {
    Class<?> named = ClassNames.find(names.get(role.key), role.key, isOldApi);
    Class<?> wanted = isOldApi ? role.oldType : role.newType;
    if (!wanted.isAssignableFrom(named)) {
      boolean isOfOtherApi = (isOldApi ? role.newType : role.oldType).isAssignableFrom(named);
      throw Interruption.refuse(
          "`"
              + named.getName()
              + "` cannot be the job's `"
              + role.key
              + "`, since it is no `"
              + wanted.getName()
              + "`",
          isOfOtherApi
              ? "Hadoop does not mix classes of `mapred` with those of `mapreduce`."
              : "Name another class.");
    }
    return named;
  }

  /** The four types of a mapper or reducer. Those that are not known are Object. */
  private Type[] typesOf(Role role) throws IOException {
    if (!names.containsKey(role.key)) {
      return new Type[] {Object.class, Object.class, Object.class, Object.class};
    }
    return Reflection.typeArguments(classFor(role), isOldApi ? role.oldType : role.newType);
  }

  private void setRecordClasses(JobConf conf) throws IOException {
    Type[] mapper = typesOf(Role.MAPPER);
    Type[] reducer = typesOf(Role.REDUCER);
    for (int side = 0; side < 2; side++) {
      String ending = side == 0 ? ".output.key.class" : ".output.value.class";
      setFirstConcrete(conf, "mapreduce.map" + ending, mapper[2 + side], reducer[side]);
      setFirstConcrete(
          conf, "mapreduce.job" + ending, reducer[2 + side], mapper[2 + side], reducer[side]);
    }
  }

  private static void setFirstConcrete(JobConf conf, String setting, Type... choices) {
    for (Type choice : choices) {
      if (Reflection.isConcrete(Reflection.classOf(choice))) {
        conf.setIfUnset(setting, Reflection.classOf(choice).getName());
      }
    }
  }
}
