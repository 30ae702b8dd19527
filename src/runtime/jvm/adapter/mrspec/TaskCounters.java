package mrspec;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** What a task of either API counts and reports to. */
final class TaskCounters extends StatusReporter implements Reporter {
  private final Map<String, Map<String, Counter>> groups = new LinkedHashMap<>();

  /** Of a map task under the old API. */
  InputSplit split;

  @Override
  public Counter getCounter(Enum<?> key) {
    return getCounter(key.getDeclaringClass().getName(), key.name());
  }

  @Override
  public synchronized Counter getCounter(String group, String name) {
    if (group.equals("org.apache.hadoop.mapred.Task$Counter")) {
      return getCounter(TaskCounter.class.getName(), name);
    }
    Map<String, Counter> ofGroup = groups.get(group);
    if (ofGroup == null) {
      ofGroup = new LinkedHashMap<>();
      groups.put(group, ofGroup);
    }
    Counter counter = ofGroup.get(name);
    if (counter == null) {
      counter = new Named(name);
      ofGroup.put(name, counter);
    }
    return counter;
  }

  @Override
  public void incrCounter(Enum<?> key, long amount) {
    getCounter(key).increment(amount);
  }

  @Override
  public void incrCounter(String group, String name, long amount) {
    getCounter(group, name).increment(amount);
  }

  @Override
  public InputSplit getInputSplit() {
    if (split == null) {
      throw new UnsupportedOperationException("Input only available on map");
    }
    return split;
  }

  @Override
  public void progress() {}

  @Override
  public float getProgress() {
    return 0;
  }

  @Override
  public void setStatus(String status) {}

  void write(Out out) {
    for (Map.Entry<String, Map<String, Counter>> group : groups.entrySet()) {
      for (Counter counter : group.getValue().values()) {
        write(group.getKey(), counter, out);
      }
    }
  }

  static void write(String group, org.apache.hadoop.mapreduce.Counter counter, Out out) {
    out.number(Protocol.COUNTER).text(group).text(counter.getName()).number(counter.getValue());
  }

  /** Hadoop's own way to make a counter with a name is not public. */
  private static final class Named extends Counter {
    private final String name;

    Named(String name) {
      this.name = name;
    }

    @Override
    public String getName() {
      return name;
    }

    @Override
    public String getDisplayName() {
      return name;
    }
  }

  /** A whole job's counters, for its driver. */
  static Counters read(In listed) {
    Counters counters = new Counters();
    while (listed.hasMore()) {
      counters.findCounter(listed.text(), listed.text()).setValue(listed.number());
    }
    return counters;
  }
}
