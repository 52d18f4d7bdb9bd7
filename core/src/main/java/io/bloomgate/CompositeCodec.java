package io.bloomgate;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The codec of keys that have several parts, from {@link Codec#record} or {@link Codec#tuple}. Keys
 * sort by their first part, then by their second, and so on, each as under its own codec.
 * Immutable.
 *
 * <pre>{@code
 * record Edge(long from, String label, long to) {}
 * CompositeCodec<Edge> edges = Codec.record(Edge.class);
 * Cursor<Edge, String> liked = db.scanPrefix(edges.prefix(42L, "likes"));
 * }</pre>
 *
 * <p>No part may be null. An {@code Integer} may stand for a {@code long} part.
 */
public final class CompositeCodec<K> implements Codec<K> {
  private final CompositeFormat format;
  private final PartAccess<K> access;

  CompositeCodec(CompositeFormat format, PartAccess<K> access) {
    this.format = format;
    this.access = access;
  }

  @Override
  public byte[] encode(K key) {
    return format.write(access, key, count(key));
  }

  @Override
  public K decode(byte[] bytes) {
    K key = access.create(format.read(bytes));
    // Otherwise a scan would give a key under which its entry cannot be read or deleted.
    if (key instanceof Record && !Arrays.equals(encode(key), bytes)) {
      throw format.notAKey("the record's constructor changes their parts");
    }
    return key;
  }

  /**
   * Returns the prefix of exactly those keys that start with these parts. Each is a whole part:
   * {@code "ab"} does not match the part {@code "abc"}.
   *
   * @throws IllegalArgumentException if there are none, too many, or one of the wrong type
   */
  public KeyPrefix<K> prefix(Object... leadingParts) {
    int count = requireNonNull(leadingParts, "leadingParts is null").length;
    if (count == 0 || count > format.size()) {
      throw new IllegalArgumentException(
          "A prefix of " + format + " needs from 1 to " + format.size() + " parts, not " + count);
    }
    return new KeyPrefix<>(format.write(TupleAccess.INSTANCE, Arrays.asList(leadingParts), count));
  }

  /** Returns the shape of the first part, that of the first two, and so on to the whole key. */
  @Override
  public List<PrefixShape> prefixShapes() {
    return format.shapes();
  }

  /** Returns the codecs for which {@link Codec#tuple} has the same bytes as this codec. */
  public List<Codec<?>> partCodecs() {
    return format.codecs();
  }

  /** Returns the key's parts as they are, in a new list of fixed size. */
  public List<@Nullable Object> parts(K key) {
    @Nullable Object[] parts = new Object[count(key)];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = access.get(key, i);
    }
    return Arrays.asList(parts);
  }

  private int count(K key) {
    int count = access.count(requireNonNull(key, "key is null"));
    if (count != format.size()) {
      throw new IllegalArgumentException(
          "A key of " + format + " needs " + format.size() + " parts, not " + count);
    }
    return count;
  }

  /** Returns the types of the parts, such as {@code Edge(long, String, long)}. */
  @Override
  public String toString() {
    return format.toString();
  }
}
