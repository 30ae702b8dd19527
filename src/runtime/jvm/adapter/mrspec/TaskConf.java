package mrspec;

import java.util.function.Consumer;
import org.apache.hadoop.mapred.JobConf;

/** One task's settings. They know whether the task has changed them. */
final class TaskConf extends JobConf implements AutoCloseable {
  private final Consumer<TaskConf> takeBack;
  private boolean isChanged;

  TaskConf(JobConf ofJob, Consumer<TaskConf> takeBack) {
    super(ofJob);
    this.takeBack = takeBack;
  }

  /** For a setting that every task is given anew. */
  void setForTask(String name, Object value) {
    String text = value.toString();
    if (!text.equals(getProps().getProperty(name))) {
      super.set(name, text, null);
    }
  }

  void unsetForTask(String name) {
    super.unset(name);
  }

  @Override
  public void set(String name, String value, String source) {
    isChanged = true;
    super.set(name, value, source);
  }

  @Override
  public synchronized void unset(String name) {
    isChanged = true;
    super.unset(name);
  }

  @Override
  public void clear() {
    isChanged = true;
    super.clear();
  }

  /** Adding a resource leads here. */
  @Override
  public synchronized void reloadConfiguration() {
    isChanged = true;
    super.reloadConfiguration();
  }

  /** Hadoop's way keeps a table for each class loader, and here each task has a new one. */
  @Override
  public Class<?> getClassByNameOrNull(String name) {
    try {
      Class<?> loaded = getClassLoader().loadClass(name);
      return Class.forName(name, true, loaded.getClassLoader());
    } catch (ClassNotFoundException missing) {
      return null;
    }
  }

  @Override
  public void close() {
    if (!isChanged && getCredentials().numberOfSecretKeys() == 0) {
      takeBack.accept(this);
    }
  }
}
