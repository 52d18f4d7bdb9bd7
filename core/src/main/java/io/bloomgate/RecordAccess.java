package io.bloomgate;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The components of a record, through method handles that are found once. */
final class RecordAccess<R> implements PartAccess<R> {
  private final Class<R> type;
  private final CompositeFormat format;

  /** Each takes an {@code Object} and returns one. */
  private final MethodHandle[] accessors;

  /** Each takes an {@code Object} and returns a {@code long}. Null unless the part is primitive. */
  private final MethodHandle[] primitiveAccessors;

  /** Takes an {@code Object[]} and returns an {@code Object}. */
  private final MethodHandle constructor;

  RecordAccess(Class<R> type) {
    this.type = requireNonNull(type, "type is null");
    if (!type.isRecord()) {
      throw new IllegalArgumentException(type.getName() + " is not a record class");
    }
    RecordComponent[] components = type.getRecordComponents();
    format = formatOf(type, components);
    accessors = new MethodHandle[components.length];
    primitiveAccessors = new MethodHandle[components.length];
    Class<?>[] classes = new Class<?>[components.length];
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      for (int i = 0; i < components.length; i++) {
        classes[i] = components[i].getType();
        MethodHandle accessor = lookup.unreflect(accessible(components[i].getAccessor()));
        accessors[i] = accessor.asType(methodType(Object.class, Object.class));
        if (classes[i].isPrimitive()) {
          primitiveAccessors[i] = accessor.asType(methodType(long.class, Object.class));
        }
      }
      constructor =
          lookup
              .unreflectConstructor(accessible(type.getDeclaredConstructor(classes)))
              .asSpreader(Object[].class, classes.length)
              .asType(methodType(Object.class, Object[].class));
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Cannot use the record " + type.getName(), e);
    }
  }

  private static CompositeFormat formatOf(Class<?> type, RecordComponent[] components) {
    List<PartType> types = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (RecordComponent component : components) {
      PartType part = PartType.of(component.getType());
      if (part == null) {
        throw new IllegalArgumentException(
            String.format(
                "Part \"%s\" of %s has the type %s, but must be an int, long, String, UUID or"
                    + " byte[]; store a number or a text that stands for it",
                component.getName(), type.getSimpleName(), component.getType().getSimpleName()));
      }
      types.add(part);
      names.add('"' + component.getName() + '"');
    }
    return new CompositeFormat(type.getSimpleName(), types, names);
  }

  private <T extends AccessibleObject> T accessible(T member) {
    if (!member.trySetAccessible()) {
      throw new IllegalArgumentException(
          String.format(
              "Cannot reach the record %s: add \"opens %s to io.bloomgate.core;\" to %s",
              type.getName(), type.getPackageName(), type.getModule()));
    }
    return member;
  }

  CompositeFormat format() {
    return format;
  }

  @Override
  public int count(R key) {
    return accessors.length;
  }

  @Override
  public @Nullable Object get(R key, int index) {
    try {
      return (Object) accessors[index].invokeExact((Object) key);
    } catch (Throwable e) {
      throw unreadable(e);
    }
  }

  @Override
  public boolean isPrimitive(int index) {
    return primitiveAccessors[index] != null;
  }

  @Override
  public long getPrimitive(R key, int index) {
    try {
      return (long) primitiveAccessors[index].invokeExact((Object) key);
    } catch (Throwable e) {
      throw unreadable(e);
    }
  }

  private IllegalArgumentException unreadable(Throwable cause) {
    return refusal("Cannot read a key of " + format, cause);
  }

  @Override
  public R create(Object[] parts) {
    try {
      return type.cast((Object) constructor.invokeExact(parts));
    } catch (Throwable e) {
      throw refusal("The constructor of " + format + " refuses the stored parts", e);
    }
  }

  private static IllegalArgumentException refusal(String message, Throwable cause) {
    if (cause instanceof Error error) {
      throw error;
    }
    return new IllegalArgumentException(message + ": " + cause, cause);
  }
}
