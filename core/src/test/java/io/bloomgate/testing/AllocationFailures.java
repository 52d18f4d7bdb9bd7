package io.bloomgate.testing;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Throws an {@code OutOfMemoryError} at each point of an action where the library may allocate.
 *
 * <p>The points come from the bytecode, and not from a list that we could leave one out of. They
 * are each {@code new}, each lambda and string concatenation, each call of RocksDB, and each call
 * of another library whose name says that it builds or adds something. They count on all threads,
 * so those of a background rebuild are reached too.
 */
public final class AllocationFailures {
  /** A heap that is full stays full for a while, which also fails the {@code finally} blocks. */
  private static final int[] BURSTS = {1, 40};

  private static final Set<String> ALLOCATING =
      Set.of(
          ("add addAll clone copyOf encode execute invalidate iterator log map merge of put"
                  + " removeIf schedule stream subList toArray toList valueOf whenComplete")
              .split(" "));

  private static final AtomicLong points = new AtomicLong();
  private static volatile long firstToFail = Long.MAX_VALUE;
  private static volatile int burst;

  /** Some actions on the library. An implementation has a constructor without parameters. */
  public interface Scenario {
    /** Brings about the state in which the action starts. */
    void prepare(String action, Object argument) throws Exception;

    void act(String action) throws Exception;

    /** Checks the promises, whatever part of the action has been done, and cleans up. */
    void verify() throws Exception;

    /** Called after the last run. */
    default void close() {}
  }

  private AllocationFailures() {}

  /** Called by the instrumented code. */
  public static void point() {
    long sinceFirst = points.getAndIncrement() - firstToFail;
    if (sinceFirst >= 0 && sinceFirst < burst) {
      throw new OutOfMemoryError("injected");
    }
  }

  /** Runs the action once for each of its points. Returns how many it has. */
  public static long atEachPoint(Class<? extends Scenario> type, String action, Object argument)
      throws Exception {
    var constructor = Instrumenting.LOADER.loadClass(type.getName()).getDeclaredConstructor();
    constructor.setAccessible(true);
    Scenario scenario = (Scenario) constructor.newInstance();
    Logger log = Logger.getLogger("io.bloomgate");
    Level level = log.getLevel();
    log.setLevel(Level.OFF);
    try {
      // The first run fails nowhere, since a class whose initializer has failed stays unusable.
      run(scenario, action, argument, Long.MAX_VALUE);
      long point = 0;
      for (int length : BURSTS) {
        burst = length;
        for (point = 0; run(scenario, action, argument, point); point++) {}
      }
      return point;
    } finally {
      log.setLevel(level);
      scenario.close();
    }
  }

  /** Returns whether the action has reached the point. */
  private static boolean run(Scenario scenario, String action, Object argument, long point)
      throws Exception {
    scenario.prepare(action, argument);
    points.set(0);
    firstToFail = point;
    boolean reached;
    try {
      scenario.act(action);
    } catch (OutOfMemoryError | Exception e) {
      if (points.get() <= point) {
        throw e;
      }
    } finally {
      reached = points.get() > point;
      firstToFail = Long.MAX_VALUE;
    }
    try {
      scenario.verify();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(action + ", " + burst + " failures from point " + point, e);
    }
    return reached;
  }

  /** Loads the library again with its points, and its tests with it. */
  private static final class Instrumenting extends ClassLoader {
    static final Instrumenting LOADER = new Instrumenting();

    private Instrumenting() {
      super(AllocationFailures.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("io.bloomgate.")
          || name.startsWith(AllocationFailures.class.getName())) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      URL file = getParent().getResource(name.replace('.', '/') + ".class");
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      try (InputStream in = file.openStream()) {
        byte[] plain = in.readAllBytes();
        boolean isTest = file.getPath().contains("/test-classes/") || name.contains(".testing.");
        byte[] code = isTest ? plain : instrument(plain);
        return defineClass(name, code, 0, code.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }

    private static byte[] instrument(byte[] code) {
      ClassWriter writer = new ClassWriter(0);
      ClassVisitor visitor =
          new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(
                int access, String name, String type, String signature, String[] exceptions) {
              MethodVisitor method = super.visitMethod(access, name, type, signature, exceptions);
              return name.equals("<clinit>") ? method : new Points(method);
            }
          };
      new ClassReader(code).accept(visitor, 0);
      return writer.toByteArray();
    }
  }

  private static final class Points extends MethodVisitor {
    Points(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    private void insertPoint() {
      String owner = AllocationFailures.class.getName().replace('.', '/');
      super.visitMethodInsn(Opcodes.INVOKESTATIC, owner, "point", "()V", false);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      // Afterwards, as stack frames refer to a new object by the place of its instruction.
      super.visitTypeInsn(opcode, type);
      if (opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY) {
        insertPoint();
      }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
      super.visitIntInsn(opcode, operand);
      if (opcode == Opcodes.NEWARRAY) {
        insertPoint();
      }
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String type, Handle method, Object... more) {
      insertPoint();
      super.visitInvokeDynamicInsn(name, type, method, more);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String type, boolean isInterface) {
      if (owner.startsWith("org/rocksdb/")
          ? !name.matches("close|<init>")
          : !owner.startsWith("io/bloomgate/") && ALLOCATING.contains(name)) {
        insertPoint();
      }
      super.visitMethodInsn(opcode, owner, name, type, isInterface);
    }
  }
}
