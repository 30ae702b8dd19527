package mrspec;

import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;

/** What the job's own classes call in place of some methods of the JDK, Hadoop and HBase. */
public final class StandIns {
  private static final String HBASE_CONF = "org.apache.hadoop.hbase.HBaseConfiguration";

  /** A driver that sleeps no longer than this is taken to be waiting for its jobs. */
  private static final long LONGEST_SKIPPED_SLEEP_MILLIS = 60_000;

  private static final Map<String, String> NAMES = new HashMap<>();

  static {
    String conf = "Lorg/apache/hadoop/conf/Configuration;";
    NAMES.put("java/lang/System.exit(I)V", "exit");
    for (String owner : new String[] {"conf/Configuration", "mapred/JobConf"}) {
      NAMES.put(
          "org/apache/hadoop/" + owner + ".addDefaultResource(Ljava/lang/String;)V",
          "addDefaultResource");
    }
    NAMES.put(HBASE_CONF.replace('.', '/') + ".create()" + conf, "hbaseConf");
    NAMES.put(HBASE_CONF.replace('.', '/') + ".create(" + conf + ")" + conf, "hbaseConf");
    if (Worker.isForSpecs && !Worker.usesHadoop) {
      addClockAndChance();
    }
  }

  private StandIns() {}

  private static void addClockAndChance() {
    NAMES.put("java/lang/Thread.sleep(J)V", "sleep");
    NAMES.put("java/lang/Math.random()D", "random");
    NAMES.put("java/util/Random.<init>()V", "newRandom");
    NAMES.put("java/util/UUID.randomUUID()Ljava/util/UUID;", "randomUuid");
    NAMES.put("java/lang/System.currentTimeMillis()J", "currentTimeMillis");
    NAMES.put("java/util/Date.<init>()V", "newDate");
    NAMES.put("java/util/GregorianCalendar.<init>()V", "newGregorianCalendar");
    NAMES.put("java/util/Calendar.getInstance()Ljava/util/Calendar;", "calendar");
    NAMES.put(
        "java/util/Calendar.getInstance(Ljava/util/TimeZone;)Ljava/util/Calendar;", "calendar");
    NAMES.put("java/time/Clock.systemUTC()Ljava/time/Clock;", "utcClock");
    NAMES.put("java/time/Clock.systemDefaultZone()Ljava/time/Clock;", "clock");
    for (String type :
        "Instant LocalDate LocalDateTime LocalTime OffsetDateTime Year ZonedDateTime".split(" ")) {
      for (String parameter : new String[] {"", "Ljava/time/ZoneId;"}) {
        NAMES.put(
            "java/time/" + type + ".now(" + parameter + ")Ljava/time/" + type + ";",
            "nowAs" + type);
      }
    }
  }

  /** Null for a method that has no stand-in. */
  static String nameFor(String method) {
    return NAMES.get(method);
  }

  /** A thread that the job left running has no scene, and ends here. */
  private static Scene scene() {
    Scene scene = Scene.current;
    if (scene == null) {
      throw new Interruption.Enough();
    }
    return scene;
  }

  public static void exit(int status) {
    throw scene().interrupt(new Interruption.Exit(status));
  }

  public static void addDefaultResource(String name) {
    JvmState.addDefaultResource(name);
  }

  /** HBase gives its settings a loader that does not know the job's classes. */
  public static Configuration hbaseConf() throws ReflectiveOperationException {
    Configuration conf = (Configuration) Class.forName(HBASE_CONF).getMethod("create").invoke(null);
    conf.setClassLoader(scene().loader());
    conf.reloadConfiguration();
    DefaultSettings.addGivenTo(conf);
    return conf;
  }

  public static Configuration hbaseConf(Configuration stronger)
      throws ReflectiveOperationException {
    Configuration conf = hbaseConf();
    Class.forName(HBASE_CONF)
        .getMethod("merge", Configuration.class, Configuration.class)
        .invoke(null, conf, stronger);
    return conf;
  }

  public static void sleep(long millis) throws InterruptedException {
    DriverRun driver = DriverRun.ofThisThread();
    boolean isSkipped = driver != null && millis <= LONGEST_SKIPPED_SLEEP_MILLIS;
    Thread.sleep(isSkipped ? Math.min(millis, 1) : millis);
    (driver == null ? scene() : driver.scene).chance.letTimePass(millis);
  }

  public static double random() {
    return newRandom().nextDouble();
  }

  public static Random newRandom() {
    return new SpecsRandom();
  }

  public static UUID randomUuid() {
    Chance chance = scene().chance;
    // Six of the bits say that it is a random UUID.
    return new UUID(chance.nextLong() & ~0xf000L | 0x4000L, chance.nextLong() >>> 2 | 1L << 63);
  }

  public static long currentTimeMillis() {
    return scene().chance.nowMillis();
  }

  public static Date newDate() {
    return new Date(currentTimeMillis());
  }

  public static GregorianCalendar newGregorianCalendar() {
    GregorianCalendar calendar = new GregorianCalendar();
    calendar.setTime(newDate());
    return calendar;
  }

  public static Calendar calendar() {
    return calendar(TimeZone.getDefault());
  }

  public static Calendar calendar(TimeZone zone) {
    Calendar calendar = Calendar.getInstance(zone);
    calendar.setTime(newDate());
    return calendar;
  }

  public static Clock utcClock() {
    return clockIn(ZoneOffset.UTC);
  }

  public static Clock clock() {
    return clockIn(ZoneId.systemDefault());
  }

  private static Clock clockIn(ZoneId zone) {
    return Clock.fixed(nowAsInstant(), zone);
  }

  public static Instant nowAsInstant() {
    return Instant.ofEpochMilli(currentTimeMillis());
  }

  public static LocalDate nowAsLocalDate() {
    return LocalDate.now(clock());
  }

  public static LocalDate nowAsLocalDate(ZoneId zone) {
    return LocalDate.now(clockIn(zone));
  }

  public static LocalDateTime nowAsLocalDateTime() {
    return LocalDateTime.now(clock());
  }

  public static LocalDateTime nowAsLocalDateTime(ZoneId zone) {
    return LocalDateTime.now(clockIn(zone));
  }

  public static LocalTime nowAsLocalTime() {
    return LocalTime.now(clock());
  }

  public static LocalTime nowAsLocalTime(ZoneId zone) {
    return LocalTime.now(clockIn(zone));
  }

  public static OffsetDateTime nowAsOffsetDateTime() {
    return OffsetDateTime.now(clock());
  }

  public static OffsetDateTime nowAsOffsetDateTime(ZoneId zone) {
    return OffsetDateTime.now(clockIn(zone));
  }

  public static Year nowAsYear() {
    return Year.now(clock());
  }

  public static Year nowAsYear(ZoneId zone) {
    return Year.now(clockIn(zone));
  }

  public static ZonedDateTime nowAsZonedDateTime() {
    return ZonedDateTime.now(clock());
  }

  public static ZonedDateTime nowAsZonedDateTime(ZoneId zone) {
    return ZonedDateTime.now(clockIn(zone));
  }

  /** Draws the spec's numbers, until the job gives it a seed. */
  private static final class SpecsRandom extends Random {
    private static final long serialVersionUID = 1;
    private boolean hasOwnSeed;

    SpecsRandom() {
      // Random's constructor has called setSeed.
      hasOwnSeed = false;
    }

    @Override
    public synchronized void setSeed(long seed) {
      super.setSeed(seed);
      hasOwnSeed = true;
    }

    @Override
    protected int next(int bits) {
      return hasOwnSeed ? super.next(bits) : (int) (scene().chance.nextLong() >>> (64 - bits));
    }
  }
}
