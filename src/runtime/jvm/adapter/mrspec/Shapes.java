package mrspec;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** The types of a job's keys and values. */
final class Shapes {
  private static final int DEEPEST = 3;

  private Shapes() {}

  /** Those that the mapper or reducer is declared with. */
  private static Type[] declared(JobConf conf, Task.Stage stage) {
    if (stage == Task.Stage.MAP) {
      return conf.getUseNewMapper()
          ? Reflection.typeArguments(
              conf.getClass("mapreduce.job.map.class", Mapper.class), Mapper.class)
          : Reflection.typeArguments(conf.getMapperClass(), org.apache.hadoop.mapred.Mapper.class);
    }
    return conf.getUseNewReducer()
        ? Reflection.typeArguments(
            conf.getClass("mapreduce.job.reduce.class", Reducer.class), Reducer.class)
        : Reflection.typeArguments(conf.getReducerClass(), org.apache.hadoop.mapred.Reducer.class);
  }

  /**
   * Where the mapper does not say, its input format may. A mapper that passes all on gives up what
   * it takes.
   */
  static Type[] ofInput(JobConf conf) {
    Type[] ofMapper = declared(conf, Task.Stage.MAP);
    Type[] ofLines = {LongWritable.class, Text.class};
    Type[] emitted = {conf.getMapOutputKeyClass(), conf.getMapOutputValueClass()};
    Sources.Kind kind = Sources.kindOf(conf, Sources.formatName(conf));
    Type[] types = new Type[2];
    for (int side = 0; side < 2; side++) {
      if (Reflection.isConcrete(Reflection.classOf(ofMapper[side]))) {
        types[side] = ofMapper[side];
      } else if (kind == Sources.Kind.KEY_VALUE_LINES) {
        types[side] = Text.class;
      } else if (kind == Sources.Kind.LINES || ofMapper[side] == Object.class) {
        types[side] = ofLines[side];
      } else {
        boolean isSwapped = ofMapper[side].equals(ofMapper[3 - side]);
        types[side] = emitted[isSwapped ? 1 - side : side];
      }
    }
    return types;
  }

  /** The classes are the job's. The reducer may know their type arguments too. */
  static Type[] ofShuffle(JobConf conf) {
    Type[] ofReducer = declared(conf, Task.Stage.REDUCE);
    Type[] types = {conf.getMapOutputKeyClass(), conf.getMapOutputValueClass()};
    for (int side = 0; side < 2; side++) {
      if (Reflection.classOf(ofReducer[side]) == types[side]) {
        types[side] = ofReducer[side];
      }
    }
    return types;
  }

  /** An example of each key and value: of the input, of the shuffle and of the output. */
  static void describe(JobConf conf, Out reply) {
    Type[] last =
        declared(conf, conf.getNumReduceTasks() == 0 ? Task.Stage.MAP : Task.Stage.REDUCE);
    Type[] output = {conf.getOutputKeyClass(), conf.getOutputValueClass()};
    for (int side = 0; side < 2; side++) {
      if (Reflection.isConcrete(Reflection.classOf(last[2 + side]))) {
        output[side] = last[2 + side];
      }
    }
    for (Type[] pair :
        new Type[][] {
          ofInput(conf), conf.getNumReduceTasks() == 0 ? output : ofShuffle(conf), output
        }) {
      for (Type type : pair) {
        Values.write(example(Reflection.classOf(type), conf, 0), reply);
      }
    }
  }

  /** An empty mapping stands for a value of which nothing is known. */
  private static Object example(Class<?> type, JobConf conf, int depth) {
    Class<?> primitive = MethodType.methodType(type).unwrap().returnType();
    String name = type.getName();
    if (primitive.isPrimitive()) {
      return Array.get(Array.newInstance(primitive, 1), 0);
    } else if (type.isArray()
        || Collection.class.isAssignableFrom(type)
        || ArrayWritable.class.isAssignableFrom(type)) {
      return new ArrayList<>();
    } else if (type.isEnum()
        || Reflection.isOfJdk(type) && Reflection.isConcrete(type)
        || Text.class.isAssignableFrom(type)
        || name.endsWith("BytesWritable")) {
      return "";
    } else if (name.matches(
        "org\\.apache\\.hadoop\\.io\\.(Null|Boolean|Byte|Short|V?Int|V?Long|Float|Double)Writable")) {
      return TypedValues.blank(type, conf);
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    if (depth < DEEPEST && Scene.current.classPath.holds(name)) {
      for (Field field : Reflection.dataFields(type)) {
        fields.put(field.getName(), example(field.getType(), conf, depth + 1));
      }
    }
    return fields;
  }
}
