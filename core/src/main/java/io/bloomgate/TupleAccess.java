package io.bloomgate;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of a list. */
final class TupleAccess implements PartAccess<List<?>> {
  static final TupleAccess INSTANCE = new TupleAccess();

  private TupleAccess() {}

  static CompositeFormat format(Codec<?>[] codecs) {
    List<PartType> types = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (Codec<?> codec : requireNonNull(codecs, "parts is null")) {
      String name = String.valueOf(types.size() + 1);
      PartType type = PartType.of(codec);
      if (type == null) {
        throw new IllegalArgumentException(
            "Part "
                + name
                + " of a tuple must be Codec.int32(), int64(), utf8(), uuid() or bytes()");
      }
      types.add(type);
      names.add(name);
    }
    return new CompositeFormat("tuple", types, names);
  }

  @Override
  public int count(List<?> key) {
    return key.size();
  }

  @Override
  public @Nullable Object get(List<?> key, int index) {
    return key.get(index);
  }

  @Override
  public boolean isPrimitive(int index) {
    return false;
  }

  @Override
  public long getPrimitive(List<?> key, int index) {
    throw new AssertionError("A list has no primitive parts");
  }

  @Override
  public List<?> create(Object[] parts) {
    return List.of(parts);
  }
}
