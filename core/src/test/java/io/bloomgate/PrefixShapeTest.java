package io.bloomgate;

import static io.bloomgate.PrefixShape.length;
import static io.bloomgate.PrefixShape.through;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrefixShapeTest {
  private static String prefix(PrefixShape shape, String key) {
    byte[] bytes = (key + "::::").getBytes(UTF_8);
    return key.substring(0, shape.prefixLength(bytes, key.length()));
  }

  @Test
  void takesItsPrefixOrNoneFromAKeyThatIsTooShort() {
    assertThat(prefix(length(3), "abcd")).isEqualTo("abc");
    assertThat(prefix(length(3), "abc")).isEqualTo("abc");
    assertThat(prefix(length(3), "ab")).isEmpty();
    assertThat(prefix(through(':', 2), "a:bc:d:")).isEqualTo("a:bc:");
    assertThat(prefix(through(':', 2), "::")).isEqualTo("::");
    assertThat(prefix(through(':', 2), "a:bc")).isEmpty();
    PrefixShape mixed = length(2).then(through(':', 1)).then(length(1));
    assertThat(prefix(mixed, "::a:bc")).isEqualTo("::a:b");
    assertThat(prefix(mixed, "::a:")).isEmpty();
    assertThat(prefix(mixed, ":")).isEmpty();
  }

  /** Saved filters store this text, so it must never change. */
  @Test
  void textNamesTheCallsAndIsReadBack() {
    Map.of(
            "length(12)", length(8).then(length(4)),
            "through(':',3)", through(':', 1).then(through(':', 2)),
            "through(0x20,1)+through(0xff,2)", through(' ', 1).then(through(255, 2)),
            "length(8)+through(0x00,1)+length(4)", length(8).then(through(0, 1)).then(length(4)))
        .forEach(
            (text, shape) -> {
              assertThat(shape).hasToString(text);
              assertThat(PrefixShape.parse(text)).isEqualTo(shape).hasSameHashCodeAs(shape);
            });
    for (int delimiter = 0; delimiter < 256; delimiter++) {
      PrefixShape shape = through(delimiter, 2).then(length(1));
      assertThat(PrefixShape.parse(shape.toString())).isEqualTo(shape);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "8", "+length(8)", "length(8)+", "length(8)length(8)", "through(:,1)"})
  void otherTextIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PrefixShape.parse(text))
        .withMessageContaining("is no prefix shape");
  }

  @Test
  void numbersOutOfRangeAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> length(0))
        .withMessageContaining("length");
    assertThatIllegalArgumentException().isThrownBy(() -> length(1024).then(length(1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> through('\u00e9', 1))
        .withMessageContaining("one byte");
    assertThatIllegalArgumentException().isThrownBy(() -> through(256, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> through(':', 0));
    assertThatIllegalArgumentException().isThrownBy(() -> through(':', 64).then(length(1)));
  }
}
