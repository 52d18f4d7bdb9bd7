package io.bloomgate.spring.internal.gate;

import io.bloomgate.Codec;
import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.postgres.PostgresFeed;
import java.sql.Types;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * How the values of an attribute become keys, for one of the three kinds of column that can be
 * gated.
 *
 * @param stored gives the key that the column surely stores for a value, or else null
 */
public record KeyMapping<K>(
    Codec<K> codec, Function<Object, @Nullable K> stored, Scan<K> scan, Feed<K> feed) {
  private static final Pattern INTEGER = Pattern.compile("-?[0-9]{1,18}");
  private static final Pattern HEX_UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final List<Integer> TEXT_TYPES =
      List.of(
          Types.VARCHAR, Types.CHAR, Types.LONGVARCHAR, Types.NVARCHAR, Types.NCHAR, Types.OTHER);

  private static final KeyMapping<Long> INT64 =
      new KeyMapping<>(
          Codec.int64(), KeyMapping::asLong, JdbcKeys::int64, PostgresFeed.Builder::int64);
  private static final KeyMapping<UUID> UUIDS =
      new KeyMapping<>(
          Codec.uuid(), KeyMapping::asUuid, JdbcKeys::uuid, PostgresFeed.Builder::uuid);
  private static final KeyMapping<String> TEXT =
      new KeyMapping<>(
          Codec.utf8(), KeyMapping::asText, JdbcKeys::utf8, PostgresFeed.Builder::utf8);

  public interface Scan<K> {
    JdbcKeys<K> of(DataSource source, String table, String column);
  }

  public interface Feed<K> {
    PostgresFeed<K> of(PostgresFeed.Builder builder, String table, String column);
  }

  /** Returns the kind for an attribute of that class, or null if there is none. */
  public static @Nullable KeyMapping<?> of(Class<?> type) {
    if (type == Long.class || type == Integer.class || type == Short.class) {
      return INT64;
    }
    return type == UUID.class ? UUIDS : type == String.class ? TEXT : null;
  }

  /** Returns whether a key that is sent as that type of {@link Types} stays the same. */
  public static boolean isSentUnchanged(Class<?> type, int sqlType) {
    if (type == String.class) {
      return TEXT_TYPES.contains(sqlType);
    }
    if (type == UUID.class) {
      return sqlType == Types.OTHER;
    }
    return switch (sqlType) {
      case Types.BIGINT, Types.NUMERIC, Types.DECIMAL -> of(type) != null;
      case Types.INTEGER -> type == Integer.class || type == Short.class;
      case Types.SMALLINT -> type == Short.class;
      default -> false;
    };
  }

  private static @Nullable Long asLong(Object value) {
    if (value instanceof Long number) {
      return number;
    }
    if (value instanceof Integer || value instanceof Short) {
      return ((Number) value).longValue();
    }
    return value instanceof String text && INTEGER.matcher(text).matches()
        ? Long.valueOf(text)
        : null;
  }

  private static @Nullable UUID asUuid(Object value) {
    if (value instanceof String text && HEX_UUID.matcher(text).matches()) {
      return UUID.fromString(text);
    }
    return value instanceof UUID uuid ? uuid : null;
  }

  private static @Nullable String asText(Object value) {
    return value instanceof String text ? text : null;
  }
}
