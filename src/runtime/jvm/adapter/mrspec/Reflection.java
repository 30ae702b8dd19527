package mrspec;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configured;

/** Reaches into the job's classes, and into the parts of Hadoop that are not public. */
final class Reflection {
  /** Loggers, formats and settings, which a Writable may hold beside its data. */
  private static final Pattern HELPERS =
      Pattern.compile(
          "(org\\.slf4j|org\\.apache\\.(commons\\.logging|log4j|logging)|java\\.(text|util\\.logging))\\..*|org\\.apache\\.hadoop\\..*\\.(Configuration|JobConf)");

  private Reflection() {}

  /** {@code target} is null for a static field. */
  static Object read(Class<?> owner, String name, Object target)
      throws ReflectiveOperationException {
    return field(owner, name).get(target);
  }

  static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** The method of this name that {@code type} declares or inherits. */
  static Method method(Class<?> type, String name, int parameters) throws NoSuchMethodException {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == parameters) {
          method.setAccessible(true);
          return method;
        }
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }

  /** Whether the class leaves this method, which has no parameters, as Object has it. */
  static boolean lacksOwn(Class<?> type, String name) {
    try {
      return type.getMethod(name).getDeclaringClass() == Object.class;
    } catch (NoSuchMethodException anInterface) {
      return false;
    }
  }

  /** The fields that hold an object's data, those of its superclasses first. */
  static List<Field> dataFields(Class<?> type) {
    if (type == null || isOfJdk(type) || type == Configured.class) {
      return new ArrayList<>();
    }
    List<Field> fields = dataFields(type.getSuperclass());
    for (Field field : type.getDeclaredFields()) {
      boolean isData =
          (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
              && !field.isSynthetic();
      if (isData && !isHelper(field.getType().getName())) {
        field.setAccessible(true);
        fields.add(field);
      }
    }
    return fields;
  }

  private static boolean isHelper(String className) {
    return HELPERS.matcher(className).matches();
  }

  static boolean isOfJdk(Class<?> type) {
    return type.getClassLoader() == null || type.getName().startsWith("java.");
  }

  /** What {@code type} gives as the type arguments of {@code generic}. Null if it is not one. */
  static Type[] typeArguments(Type type, Class<?> generic) {
    return typeArguments(type, generic, new HashMap<>());
  }

  private static Type[] typeArguments(Type type, Class<?> generic, Map<Type, Type> bound) {
    Class<?> raw = classOf(type);
    if (!generic.isAssignableFrom(raw)) {
      return null;
    }
    Type[] arguments =
        Arrays.copyOf(raw.getTypeParameters(), raw.getTypeParameters().length, Type[].class);
    if (type instanceof ParameterizedType) {
      Type[] given = ((ParameterizedType) type).getActualTypeArguments();
      for (int index = 0; index < given.length; index++) {
        Type argument = bound.getOrDefault(given[index], given[index]);
        bound.put(arguments[index], argument);
        arguments[index] = argument;
      }
    }
    if (raw == generic) {
      return arguments;
    }
    for (Type parent : raw.getGenericInterfaces()) {
      if (generic.isAssignableFrom(classOf(parent))) {
        return typeArguments(parent, generic, bound);
      }
    }
    return typeArguments(raw.getGenericSuperclass(), generic, bound);
  }

  /** Object for a type that is left open. */
  static Class<?> classOf(Type type) {
    if (type instanceof ParameterizedType) {
      return (Class<?>) ((ParameterizedType) type).getRawType();
    }
    return type instanceof Class ? (Class<?>) type : Object.class;
  }

  /** Whether there can be an object of just this class that is worth having. */
  static boolean isConcrete(Class<?> type) {
    return type != Object.class && !Modifier.isAbstract(type.getModifiers());
  }

  static boolean isCalledFrom(String className, String methodName) {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getClassName().equals(className) && frame.getMethodName().equals(methodName)) {
        return true;
      }
    }
    return false;
  }
}
