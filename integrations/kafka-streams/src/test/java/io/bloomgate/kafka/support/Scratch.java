package io.bloomgate.kafka.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** A temporary directory that closing deletes. */
public record Scratch(Path path) implements AutoCloseable {
  public static Scratch create() throws IOException {
    return new Scratch(Files.createTempDirectory("bloomgate-kafka"));
  }

  @Override
  public void close() throws IOException {
    Utils.delete(path.toFile());
  }
}
