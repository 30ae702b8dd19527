package mrspec;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.util.ReflectionUtils;

/** Loads the job's own classes for one task, so that no two tasks share a static field. */
final class OwnClasses extends ClassLoader {
  private static final int RETIRED_BETWEEN_SWEEPS = 100;

  /** Asking the JVM's own loader again and again costs more than a small task. */
  private static final Map<String, Class<?>> OF_LIBRARIES = new ConcurrentHashMap<>();

  private static int retiredSinceSweep;

  private final ClassPath classPath;
  private final List<Class<?>> defined = new ArrayList<>();
  private final List<Class<?>> withNumbers = new CopyOnWriteArrayList<>();
  private volatile boolean hasStaticState;
  private boolean isRetired;

  OwnClasses(ClassPath classPath) {
    super(ClassLoader.getSystemClassLoader());
    this.classPath = classPath;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    ClassFile own = classPath.classFile(name);
    if (own != null) {
      return define(name, own);
    }
    Class<?> ofLibrary = OF_LIBRARIES.get(name);
    if (ofLibrary == null) {
      ofLibrary = getParent().loadClass(name);
      OF_LIBRARIES.put(name, ofLibrary);
    }
    return ofLibrary;
  }

  private synchronized Class<?> define(String name, ClassFile file) {
    Class<?> loaded = findLoadedClass(name);
    if (loaded == null) {
      CodeSource source = new CodeSource(classPath.files.getURLs()[0], (Certificate[]) null);
      loaded =
          defineClass(name, file.bytes, 0, file.bytes.length, new ProtectionDomain(source, null));
      defined.add(loaded);
      hasStaticState |= file.statics == ClassFile.Statics.ANY;
      if (file.statics == ClassFile.Statics.NUMBERS) {
        withNumbers.add(loaded);
      }
    }
    return loaded;
  }

  @Override
  public URL getResource(String name) {
    return DefaultSettings.isResource(name)
        ? DefaultSettings.resource(name)
        : super.getResource(name);
  }

  @Override
  protected URL findResource(String name) {
    return classPath.files.findResource(name);
  }

  @Override
  protected Enumeration<URL> findResources(String name) throws IOException {
    return classPath.files.findResources(name);
  }

  /** Whether a task could tell these classes from those of a new JVM. */
  boolean hasStaticState() {
    try {
      for (int index = 0; !hasStaticState && index < withNumbers.size(); index++) {
        Class<?> used = withNumbers.get(index);
        boolean hasChanged = !numbersOf(used).equals(classPath.firstNumbersOf(used.getName()));
        hasStaticState |= hasChanged;
      }
    } catch (ReflectiveOperationException | LinkageError unreadable) {
      hasStaticState = true;
    }
    return hasStaticState;
  }

  static List<String> numbersOf(Class<?> type) throws IllegalAccessException {
    List<String> numbers = new ArrayList<>();
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        numbers.add(String.valueOf(field.get(null)));
      }
    }
    return numbers;
  }

  synchronized List<Class<?>> defined() {
    return new ArrayList<>(defined);
  }

  /** Hadoop keeps classes in static maps, which would keep every loader in memory. */
  void retire() {
    isRetired = true;
    if (++retiredSinceSweep == RETIRED_BETWEEN_SWEEPS) {
      retiredSinceSweep = 0;
      sweep(ReflectionUtils.class, "CONSTRUCTOR_CACHE");
      sweep(WritableComparator.class, "comparators");
      sweep(WritableFactories.class, "CLASS_TO_FACTORY");
    }
  }

  private static void sweep(Class<?> owner, String mapByClass) {
    try {
      ((Map<?, ?>) Reflection.read(owner, mapByClass, null))
          .keySet()
          .removeIf(OwnClasses::isOfRetired);
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  private static boolean isOfRetired(Object type) {
    ClassLoader loader = ((Class<?>) type).getClassLoader();
    return loader instanceof OwnClasses && ((OwnClasses) loader).isRetired;
  }
}
