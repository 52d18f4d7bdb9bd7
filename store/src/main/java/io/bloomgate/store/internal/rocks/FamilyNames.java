package io.bloomgate.store.internal.rocks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/** RocksDB names a column family by any bytes, and the store's API by text. */
public final class FamilyNames {
  private FamilyNames() {}

  /**
   * Reads a name as UTF-8. Each byte that is not becomes U+DC00 plus that byte, an unpaired
   * surrogate that no UTF-8 gives, so different names stay different.
   */
  public static String asText(byte[] name) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer bytes = ByteBuffer.wrap(name);
    CharBuffer text = CharBuffer.allocate(name.length);
    while (decoder.decode(bytes, text, true).isError()) {
      text.put((char) (0xDC00 + Byte.toUnsignedInt(bytes.get())));
    }
    return text.flip().toString();
  }
}
