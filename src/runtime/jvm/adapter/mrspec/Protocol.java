package mrspec;

/** The first byte of each message and item. protocol.rs has the same numbers, and explains them. */
final class Protocol {
  static final int ANSWER = 0;
  static final int DRIVE = 1;
  static final int TASK = 2;
  static final int PLACE_KEYS = 3;
  static final int PARTITION = 4;
  static final int ENCODE = 5;
  static final int DECODE = 6;
  static final int READ_FILE = 7;
  static final int SHAPES = 8;
  static final int SUSPICIONS = 9;
  static final int SOURCES = 10;
  static final int UNPACK_FILE = 11;

  static final int DONE = 0;
  static final int FAILED = 1;
  static final int STILL_RUNNING = 2;
  static final int NEED_JOB = 3;
  static final int NEED_INPUT = 4;
  static final int EMITTED = 5;
  static final int SUBMIT = 6;
  static final int ENDED_ON_HADOOP = 7;

  static final int AT = 0;
  static final int SHUFFLED = 1;
  static final int OUTPUT = 2;
  static final int COUNTER = 3;

  private Protocol() {}
}
