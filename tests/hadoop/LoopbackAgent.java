import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import javassist.ClassPool;
import javassist.CtClass;

/**
 * Makes a JVM bind to loopback where it asks for every interface. Hadoop's shuffle service and
 * application master have no setting for that, and a test cluster authenticates nobody.
 */
public final class LoopbackAgent {
  private static final String BIND_SIGNATURE =
      "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V";

  public static void premain(String options, Instrumentation instrumentation) throws Exception {
    // Sockets and channels alike end in this class's bind.
    Class<?> net = Class.forName("sun.nio.ch.Net");
    try (InputStream bytecode = net.getResourceAsStream("Net.class")) {
      CtClass edited = ClassPool.getDefault().makeClass(bytecode);
      edited
          .getMethod("bind", BIND_SIGNATURE)
          .insertBefore(
              "if ($3.isAnyLocalAddress()) $3 = java.net.InetAddress.getLoopbackAddress();");
      instrumentation.redefineClasses(new ClassDefinition(net, edited.toBytecode()));
    }
  }
}
