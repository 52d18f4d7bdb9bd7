package io.bloomgate.store.internal.rocks;

import io.bloomgate.Codec;
import io.bloomgate.CompositeCodec;
import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreErrors;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A column family's merge operator, as far as it decides which codecs make sense. Each built-in
 * operator has a codec to recommend, and the built-in codecs whose values it would garble.
 */
public enum MergeKind {
  NONE(""),
  /** Adds eight little-endian bytes, and takes anything else for zero. */
  ADD("Codec.counter()"),
  APPEND("Codec.utf8()", Codec.int32(), Codec.int64(), Codec.counter(), Codec.uuid()),
  /** Compares bytes. */
  MAX("Codec.int64()", Codec.counter()),
  XOR("Codec.counter()", Codec.int32(), Codec.int64(), Codec.utf8()),
  OTHER("");

  private final String fittingCodec;

  @SuppressWarnings("ImmutableEnumChecker") // The list and the built-in codecs are immutable.
  private final List<Codec<?>> garbledCodecs;

  MergeKind(String fittingCodec, Codec<?>... garbledCodecs) {
    this.fittingCodec = fittingCodec;
    this.garbledCodecs = List.of(garbledCodecs);
  }

  static MergeKind of(Map<String, String> options) {
    if (!OptionValues.isSet(options, "merge_operator")) {
      return NONE;
    }
    return switch (OptionValues.id(options.getOrDefault("merge_operator", ""))) {
      case "UInt64AddOperator" -> ADD;
      case "StringAppendOperator", "StringAppendTESTOperator" -> APPEND;
      case "MaxOperator" -> MAX;
      case "BytesXOR" -> XOR;
      default -> OTHER;
    };
  }

  /** Refuses the one codec that would read the operator's results as other, valid values. */
  public void requireReadable(String family, Codec<?> values) {
    if (this == ADD && values.equals(Codec.int64())) {
      throw garbles(family);
    }
  }

  /** Refuses an operand that the operator would make nonsense of. */
  void requireMergeable(String family, Codec<?> values, Object operand, byte[] encoded) {
    // In a batch RocksDB would log such a merge, and then fail to replay its log past it.
    if (this == NONE) {
      throw StoreErrors.refused(
          "Column family \""
              + family
              + "\" has no merge operator; set one with the builder's mergeOperator(...)");
    }
    // A tuple's bytes sort, so the highest of two is one of them. Appended or mixed, they are none.
    boolean breaksParts = values instanceof CompositeCodec && (this == APPEND || this == XOR);
    if (breaksParts
        || garbledCodecs.contains(values)
        || (this == ADD && !addsUp(values, operand, encoded))) {
      throw garbles(family);
    }
  }

  /**
   * Whatever its codec, a number must have the bytes of a counter. Raw bytes are taken on trust.
   */
  private static boolean addsUp(Codec<?> values, Object operand, byte[] encoded) {
    if (operand instanceof Long || operand instanceof Integer) {
      return Arrays.equals(encoded, Codec.counter().encode(((Number) operand).longValue()));
    }
    return values.equals(Codec.bytes()) && encoded.length == Long.BYTES;
  }

  private StoreException garbles(String family) {
    return StoreErrors.refused(
        String.format(
            "The merge operator of column family \"%s\"%s would garble the bytes of that codec; use"
                + " %s",
            family, this == ADD ? ", UInt64AddOperator," : "", fittingCodec));
  }
}
