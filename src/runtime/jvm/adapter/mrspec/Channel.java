package mrspec;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;

/** The pipes to mrspec. They are not the standard streams, since jobs use those. */
final class Channel {
  private static DataInputStream from;
  private static DataOutputStream to;

  /** The thread that is at work on a request. Null while it is mrspec's turn. */
  private static Thread working;

  private static long turns;

  private Channel() {}

  static void open() throws IOException {
    from = new DataInputStream(new BufferedInputStream(new FileInputStream("/dev/fd/3")));
    to = new DataOutputStream(new BufferedOutputStream(new FileOutputStream("/dev/fd/4")));
  }

  /** Gives the answer. Until that comes, mrspec may make requests, and they are served. */
  static In ask(Out question) {
    Out message = question;
    while (true) {
      In received = exchange(message);
      int kind = received.count();
      if (kind == Protocol.ANSWER) {
        return received;
      }
      message = Worker.serve(kind, received);
    }
  }

  private static In exchange(Out message) {
    setWorking(null);
    send(message);
    try {
      byte[] received = new byte[from.readInt()];
      from.readFully(received);
      setWorking(Thread.currentThread());
      return new In(received);
    } catch (IOException closed) {
      throw Worker.end();
    }
  }

  private static synchronized void setWorking(Thread thread) {
    working = thread;
    turns++;
  }

  private static synchronized void send(Out message) {
    try {
      to.writeInt(message.length);
      to.write(message.bytes, 0, message.length);
      to.flush();
    } catch (IOException closed) {
      throw Worker.end();
    }
  }

  /**
   * Tells mrspec where the job is, if the turn is still the one given. This is also how a worker
   * that hangs learns that mrspec has gone. Gives the present turn.
   */
  static synchronized long reportIfStillAt(long turn) {
    if (working != null && turn == turns) {
      send(Out.of(Protocol.STILL_RUNNING).text(Failure.ownFrames(working.getStackTrace())));
    }
    return turns;
  }
}
