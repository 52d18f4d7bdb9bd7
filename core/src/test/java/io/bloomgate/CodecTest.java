package io.bloomgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HexFormat;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
  private static <T> void assertStoredAs(Codec<T> codec, T value, String hex) {
    assertThat(HexFormat.of().formatHex(codec.encode(value))).isEqualTo(hex);
    assertThat(codec.decode(HexFormat.of().parseHex(hex))).isEqualTo(value);
  }

  @Test
  void intsAreStoredSoThatTheySortNumerically() {
    assertStoredAs(Codec.int32(), Integer.MIN_VALUE, "00000000");
    assertStoredAs(Codec.int32(), -1, "7fffffff");
    assertStoredAs(Codec.int32(), 258, "80000102");
    assertStoredAs(Codec.int32(), Integer.MAX_VALUE, "ffffffff");
  }

  @Test
  void longsAreStoredSoThatTheySortNumerically() {
    assertStoredAs(Codec.int64(), Long.MIN_VALUE, "0000000000000000");
    assertStoredAs(Codec.int64(), -1L, "7fffffffffffffff");
    assertStoredAs(Codec.int64(), 258L, "8000000000000102");
    assertStoredAs(Codec.int64(), Long.MAX_VALUE, "ffffffffffffffff");
  }

  @Test
  void uuidsAreStoredAsTheyAreWritten() {
    UUID id = UUID.fromString("f0e1d2c3-b4a5-4687-8869-5a4b3c2d1e0f");
    assertStoredAs(Codec.uuid(), id, "f0e1d2c3b4a5468788695a4b3c2d1e0f");
  }

  @Test
  void textIsStoredAsUtf8() {
    assertStoredAs(Codec.utf8(), "", "");
    assertStoredAs(Codec.utf8(), "?\0é", "3f00c3a9");
    assertStoredAs(Codec.utf8(), "\uFFFD", "efbfbd");
    assertStoredAs(Codec.utf8(), "😀😀", "f09f9880f09f9880");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\uD83D", "\uDE00", "a\uD83Db", "\uDE00\uD83D", "😀\uDE00", "\uD83D😀"})
  void textWithAnUnpairedSurrogateIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.utf8().encode(text))
        .withMessageContaining("unpaired surrogate");
  }

  @Test
  void bytesOfAnotherCodecAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.utf8().decode(new byte[] {(byte) 0xC3}))
        .withMessageContaining("not UTF-8");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.int64().decode(new byte[9]))
        .withMessageContaining("needs 8 bytes, but found 9");
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.int32().decode(new byte[8]));
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.uuid().decode(new byte[8]));
  }
}
