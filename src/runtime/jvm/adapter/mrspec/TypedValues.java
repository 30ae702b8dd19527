package mrspec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Makes a job's objects from what was typed in a spec. That comes as null, a String, a List or a
 * Map, and the job's type decides how it is read.
 */
final class TypedValues {
  private TypedValues() {}

  private static Object readTyped(In in) {
    int tag = in.count();
    if (tag == Values.LIST) {
      List<Object> items = new ArrayList<>();
      for (int left = in.count(); left > 0; left--) {
        items.add(readTyped(in));
      }
      return items;
    }
    if (tag == Values.MAP) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int left = in.count(); left > 0; left--) {
        entries.put(readTyped(in), readTyped(in));
      }
      return entries;
    }
    return tag == Values.NULL ? null : in.text();
  }

  /** {@code role} is such as {@code input.key}. Avro finds a schema by it. */
  static Object read(In in, Type type, String role, Configuration conf) {
    Object typed = readTyped(in);
    try {
      Object special = Optionals.make(typed, type, role, conf);
      Object made = special == null ? make(typed, type, conf) : special;
      if (made == null) {
        throw mistyped(typed, Reflection.classOf(type));
      }
      return made;
    } catch (ReflectiveOperationException | IOException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Leaves the value in {@code reused} where it can, as a real reader would. */
  static Object readInto(Object reused, In in, Type type, String role, Configuration conf)
      throws IOException {
    Object made = read(in, type, role, conf);
    if (reused instanceof Writable && reused.getClass() == made.getClass()) {
      return ReflectionUtils.copy(conf, made, reused);
    }
    return Optionals.moveInto(reused, made);
  }

  /** An object for a reader to fill. Null if the class cannot make one. */
  static Object blank(Type type, Configuration conf) {
    Class<?> wanted = Reflection.classOf(type);
    if (wanted == NullWritable.class) {
      return NullWritable.get();
    }
    for (Constructor<?> constructor : wanted.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == 0 && Reflection.isConcrete(wanted)) {
        return ReflectionUtils.newInstance(wanted, conf);
      }
    }
    return null;
  }

  static Interruption mistyped(Object typed, Object wanted) {
    String name = wanted instanceof Class ? ((Class<?>) wanted).getSimpleName() : wanted.toString();
    return Interruption.refuse(
        "`" + typed + "` in the case's input cannot be made into the job's " + name,
        "Write a class with fields as `{field: value}`. If this is a line of text, and not a key"
            + " with its value, put it in quotes.");
  }

  static Object make(Object typed, Type type, Configuration conf)
      throws ReflectiveOperationException {
    Class<?> wanted = Reflection.classOf(type);
    if (typed == null && !wanted.isPrimitive()) {
      return wanted.isAssignableFrom(NullWritable.class) ? NullWritable.get() : null;
    }
    if (typed instanceof String) {
      try {
        return fromText((String) typed, wanted, conf);
      } catch (IllegalArgumentException | InvocationTargetException | DateTimeException unfit) {
        throw mistyped(typed, wanted);
      }
    }
    if (typed instanceof List) {
      return fromItems((List<?>) typed, type, conf);
    }
    if (typed == null) {
      throw mistyped(null, wanted);
    }
    return fromEntries((Map<?, ?>) typed, type, conf);
  }

  private static Object fromText(String text, Class<?> wanted, Configuration conf)
      throws ReflectiveOperationException {
    Class<?> boxed = MethodType.methodType(wanted).wrap().returnType();
    if (wanted.isAssignableFrom(String.class) && wanted != Object.class) {
      return text;
    } else if (!Reflection.isConcrete(boxed) && !boxed.isArray() && !boxed.isEnum()) {
      return guess(text, wanted);
    } else if (boxed == Boolean.class && text.matches("(?i)true|false")) {
      return Boolean.valueOf(text);
    } else if (boxed == Character.class && text.length() == 1) {
      return text.charAt(0);
    } else if (wanted == byte[].class) {
      return text.getBytes(UTF_8);
    } else if (wanted == BytesWritable.class) {
      return new BytesWritable(text.getBytes(UTF_8));
    } else if (wanted == Date.class) {
      return Date.from(Instant.parse(text));
    } else if (boxed == Boolean.class) {
      throw mistyped(text, wanted);
    }
    for (Method method : boxed.getMethods()) {
      Class<?> parameter =
          method.getParameterCount() == 1 ? method.getParameterTypes()[0] : void.class;
      boolean isHadoops = method.getDeclaringClass().getName().startsWith("org.apache.hadoop.io.");
      if (isHadoops
          && method.getName().equals("set")
          && (parameter == String.class || parameter.isPrimitive() && parameter != void.class)) {
        Object writable = ReflectionUtils.newInstance(wanted, conf);
        method.invoke(writable, fromText(text, parameter, conf));
        return writable;
      }
      if (method.getName().matches("valueOf|parse")
          && parameter.isAssignableFrom(String.class)
          && method.getReturnType() == boxed
          && Modifier.isStatic(method.getModifiers())) {
        method.setAccessible(true);
        return method.invoke(null, text);
      }
    }
    for (Constructor<?> constructor : wanted.getConstructors()) {
      if (constructor.getParameterCount() == 1
          && constructor.getParameterTypes()[0] == String.class) {
        constructor.setAccessible(true);
        return constructor.newInstance(text);
      }
    }
    throw mistyped(text, wanted);
  }

  /** Where the type says only Writable, as inside a MapWritable. */
  private static Object guess(String text, Class<?> wanted) {
    Object guessed = new Text(text);
    if (text.matches("-?(0|[1-9]\\d{0,8})")) {
      guessed = new IntWritable(Integer.parseInt(text));
    } else if (text.matches("-?\\d+\\.\\d+")) {
      guessed = new DoubleWritable(Double.parseDouble(text));
    }
    if (!wanted.isInstance(guessed)) {
      throw mistyped(text, wanted);
    }
    return guessed;
  }

  @SuppressWarnings("unchecked")
  private static Object fromItems(List<?> items, Type type, Configuration conf)
      throws ReflectiveOperationException {
    Class<?> wanted = Reflection.classOf(type);
    if (wanted.isArray()) {
      Object array = Array.newInstance(wanted.getComponentType(), items.size());
      for (int index = 0; index < items.size(); index++) {
        Array.set(array, index, make(items.get(index), wanted.getComponentType(), conf));
      }
      return array;
    }
    if (ArrayWritable.class.isAssignableFrom(wanted)) {
      ArrayWritable array =
          wanted == ArrayWritable.class
              ? new ArrayWritable(Text.class)
              : (ArrayWritable) ReflectionUtils.newInstance(wanted, conf);
      array.set(
          (Writable[])
              fromItems(items, Array.newInstance(array.getValueClass(), 0).getClass(), conf));
      return array;
    }
    Type[] itemType = Reflection.typeArguments(type, Collection.class);
    if (itemType == null) {
      throw mistyped(items, wanted);
    }
    Collection<Object> collection =
        (Collection<Object>)
            newContainer(wanted, conf, new ArrayList<>(), new LinkedHashSet<>(), new TreeSet<>());
    for (Object item : items) {
      collection.add(make(item, itemType[0], conf));
    }
    return collection;
  }

  private static Object newContainer(Class<?> wanted, Configuration conf, Object... forInterfaces) {
    for (Object container : forInterfaces) {
      if (wanted.isInstance(container)) {
        return container;
      }
    }
    return ReflectionUtils.newInstance(wanted, conf);
  }

  @SuppressWarnings("unchecked")
  private static Object fromEntries(Map<?, ?> entries, Type type, Configuration conf)
      throws ReflectiveOperationException {
    Class<?> wanted = Reflection.classOf(type);
    Type[] entryTypes = Reflection.typeArguments(type, Map.class);
    if (entryTypes != null) {
      Map<Object, Object> map =
          (Map<Object, Object>) newContainer(wanted, conf, new LinkedHashMap<>(), new TreeMap<>());
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        map.put(
            make(entry.getKey(), entryTypes[0], conf), make(entry.getValue(), entryTypes[1], conf));
      }
      return map;
    }
    if (!Reflection.isConcrete(wanted)
        || Reflection.isOfJdk(wanted)
        || wanted.getName().startsWith("org.apache.hadoop.io.")) {
      throw mistyped(entries, wanted);
    }
    Object object = ReflectionUtils.newInstance(wanted, conf);
    Map<String, Field> fields = new LinkedHashMap<>();
    Reflection.dataFields(wanted).forEach(field -> fields.put(field.getName(), field));
    for (Map.Entry<?, ?> entry : entries.entrySet()) {
      Field field = fields.get(entry.getKey());
      if (field == null) {
        throw Interruption.refuse(
            wanted.getSimpleName() + " has no field `" + entry.getKey() + "`",
            "Its fields are: " + String.join(", ", fields.keySet()) + ".");
      }
      // Where a field's type is left open, the constructor's choice tells it.
      Object present = field.get(object);
      boolean isOpen = present != null && field.getGenericType() instanceof TypeVariable;
      field.set(
          object,
          make(entry.getValue(), isOpen ? present.getClass() : field.getGenericType(), conf));
    }
    return object;
  }
}
