package mrspec;

import java.util.List;

/** What every request starts with: whose classes run, on which files, and under which rules. */
final class Scene {
  /** One thing that is done otherwise, to find why a case fails. As in causes.rs. */
  enum Experiment {
    NONE,
    WATCH_CLOSELY,
    FRESH_OBJECTS,
    SHARED_STATICS
  }

  /** Requests nest, and this is the innermost. */
  static volatile Scene current;

  final ClassPath classPath;
  final Playground files;
  final Experiment experiment;
  final Chance chance;

  private final Scene outer = current;
  private final ClassLoader outerLoader = Thread.currentThread().getContextClassLoader();
  private OwnClasses loader;
  private boolean isBorrowed;
  private volatile Interruption interruption;

  private Scene(In request) {
    List<String> ownEntries = request.texts();
    classPath = ClassPath.of(ownEntries);
    files = new Playground(request.text(), request.flag());
    experiment = Experiment.values()[request.count()];
    chance = new Chance(request.number(), request.number());
  }

  static Scene enter(In request) {
    Scene scene = new Scene(request);
    current = scene;
    Thread.currentThread().setContextClassLoader(scene.loader());
    return scene;
  }

  /** The job's classes, with statics that nothing else has touched. */
  OwnClasses loader() {
    if (loader == null) {
      loader = experiment == Experiment.SHARED_STATICS ? classPath.shared() : classPath.untouched();
    }
    return loader;
  }

  /** Goes on with the classes of an earlier request. */
  void borrow(OwnClasses earlier) {
    giveBackLoader();
    loader = earlier;
    isBorrowed = true;
    Thread.currentThread().setContextClassLoader(loader);
  }

  private void giveBackLoader() {
    if (experiment != Experiment.SHARED_STATICS && !isBorrowed) {
      classPath.takeBack(loader);
    }
  }

  /** Ends the job's code. The first reason stands, also if that code catches it. */
  Interruption interrupt(Interruption reason) {
    if (interruption == null) {
      interruption = reason;
    }
    return reason;
  }

  Throwable interruptionOr(Throwable thrown) {
    return interruption == null ? thrown : interruption;
  }

  boolean isInterrupted() {
    return interruption != null;
  }

  void rethrowInterruption() {
    if (interruption != null) {
      throw interruption;
    }
  }

  /** A driver may end well by an interruption. */
  void forgetInterruption() {
    interruption = null;
  }

  void leave() {
    giveBackLoader();
    Thread.currentThread().setContextClassLoader(outerLoader);
    // A job may leave its thread interrupted, which would fail the next.
    Thread.interrupted();
    current = outer;
  }
}
