package mrspec;

/** Unwinds the job's code. It is no exception, so that little of that code catches it. */
class Interruption extends Error {
  private static final long serialVersionUID = 1;

  Interruption(String message) {
    super(message);
  }

  /** The job called {@code System.exit}. */
  static final class Exit extends Interruption {
    private static final long serialVersionUID = 1;
    final int status;

    Exit(int status) {
      super("it called System.exit(" + status + "), which fails a task on a cluster");
      this.status = status;
    }
  }

  /** A task wants files that mrspec has not put on the disk. It will, and start again. */
  static final class NeedsFiles extends Interruption {
    private static final long serialVersionUID = 1;

    NeedsFiles() {
      super("the job needs its files");
    }
  }

  /** mrspec has seen all that it wants of the driver. */
  static final class Enough extends Interruption {
    private static final long serialVersionUID = 1;

    Enough() {
      super("mrspec has stopped the driver");
    }
  }

  /** The job cannot run as it is set up. This is never an error that a spec can expect. */
  static final class Refusal extends Interruption {
    private static final long serialVersionUID = 1;
    final String help;

    Refusal(String message, String help) {
      super(message);
      this.help = help;
    }
  }

  static Interruption refuse(String message, String help) {
    return Scene.current.interrupt(new Refusal(message, help));
  }
}
