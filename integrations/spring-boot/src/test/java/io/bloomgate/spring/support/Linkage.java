package io.bloomgate.spring.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.asm.ClassReader;
import org.springframework.asm.Type;

/**
 * Resolves every entry of a class's constant pool, where the JVM would resolve only those that it
 * comes to run.
 */
public final class Linkage {
  private static final int TEXT = 1;
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int INTERFACE_METHOD = 11;

  private static final Pattern CLASS_IN_DESCRIPTOR = Pattern.compile("L((?:\\w+/)+[\\w$]+)[;<]");

  private Linkage() {}

  /** Returns the classes and members to which a class refers, and which this class path lacks. */
  public static Set<String> missingFrom(ClassReader file) {
    char[] buffer = new char[file.getMaxStringLength()];
    Set<String> missing = new TreeSet<>();
    for (int i = 1; i < file.getItemCount(); i++) {
      int at = file.getItem(i);
      int tag = at == 0 ? 0 : file.readByte(at - 1);
      try {
        if (tag == CLASS) {
          load(file.readUTF8(at, buffer));
        } else if (tag == TEXT) {
          // Descriptors, and with them annotations and the types of lambdas.
          byte[] text = file.readBytes(at + 2, file.readUnsignedShort(at));
          Matcher names = CLASS_IN_DESCRIPTOR.matcher(new String(text, UTF_8));
          while (names.find()) {
            load(names.group(1));
          }
        } else if (tag >= FIELD && tag <= INTERFACE_METHOD) {
          Class<?> owner = load(file.readClass(at, buffer));
          int nameAndType = file.getItem(file.readUnsignedShort(at + 2));
          String member =
              file.readUTF8(nameAndType, buffer) + file.readUTF8(nameAndType + 2, buffer);
          if (!owner.getName().startsWith("java.")
              && !owner.isArray()
              && !(has(owner, member)
                  && (tag == FIELD || owner.isInterface() == (tag == INTERFACE_METHOD)))) {
            missing.add(owner.getName() + "." + member);
          }
        }
      } catch (ClassNotFoundException | LinkageError e) {
        missing.add(e.toString());
      }
    }
    return missing;
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name.replace('/', '.'), false, Linkage.class.getClassLoader());
  }

  private static boolean has(Class<?> type, String member) {
    List<String> own = new ArrayList<>();
    for (var field : type.getDeclaredFields()) {
      if (isVisible(field)) {
        own.add(field.getName() + Type.getDescriptor(field.getType()));
      }
    }
    for (var method : type.getDeclaredMethods()) {
      if (isVisible(method)) {
        own.add(method.getName() + Type.getMethodDescriptor(method));
      }
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (isVisible(constructor)) {
        own.add("<init>" + Type.getConstructorDescriptor(constructor));
      }
    }
    Class<?> parent = type.isInterface() ? Object.class : type.getSuperclass();
    return own.contains(member)
        || (!member.startsWith("<init>")
            && Stream.concat(Stream.of(parent), Arrays.stream(type.getInterfaces()))
                .filter(Objects::nonNull)
                .anyMatch(inherited -> has(inherited, member)));
  }

  private static boolean isVisible(Member member) {
    return member.getDeclaringClass().getName().startsWith("io.bloomgate.")
        || Modifier.isPublic(member.getModifiers())
        || Modifier.isProtected(member.getModifiers());
  }
}
