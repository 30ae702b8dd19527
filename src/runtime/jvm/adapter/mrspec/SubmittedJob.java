package mrspec;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;

/** A job's settings, as its tasks get them. A worker keeps those of the last few jobs. */
final class SubmittedJob {
  private static final int MOST_KEPT = 16;
  private static final Map<Long, SubmittedJob> KEPT = new LinkedHashMap<>(MOST_KEPT, 1, true);

  private final JobConf conf = new JobConf(false);

  /** A copy costs more than a small task, so one that no task has changed serves again. */
  private final Deque<TaskConf> unchanged = new ArrayDeque<>();

  private SubmittedJob(In settings) {
    settings.namedTexts().forEach(conf::set);
    CacheFiles.addLocalPaths(conf);
  }

  static SubmittedJob withId(long id) {
    SubmittedJob job = KEPT.get(id);
    if (job == null) {
      job = new SubmittedJob(Channel.ask(Out.of(Protocol.NEED_JOB)));
      if (KEPT.size() == MOST_KEPT) {
        KEPT.remove(KEPT.keySet().iterator().next());
      }
      KEPT.put(id, job);
    }
    return job;
  }

  TaskConf lendConf() {
    TaskConf lent = unchanged.isEmpty() ? new TaskConf(conf, unchanged::push) : unchanged.pop();
    lent.setClassLoader(Scene.current.loader());
    if (Scene.current.experiment == Scene.Experiment.FRESH_OBJECTS) {
      FreshObjects.install(lent);
    }
    return lent;
  }
}
