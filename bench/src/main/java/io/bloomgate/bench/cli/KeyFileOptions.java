package io.bloomgate.bench.cli;

import picocli.CommandLine.Option;

/** How a command's key files are written. */
final class KeyFileOptions {
  @Option(names = "--hex", description = "The key files have hexadecimal digits, not text.")
  boolean hex;
}
