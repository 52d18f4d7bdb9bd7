package io.bloomgate.bench.harness;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * A directory with a fresh name, removed on close and on Ctrl-C. Commands write nowhere else, so
 * they cannot harm what was there before.
 */
public final class Workspace implements AutoCloseable {
  private static final Duration TIME_TO_UNWIND = Duration.ofSeconds(10);

  private final Path root;
  private final Thread owner = Thread.currentThread();
  private final Thread hook = new Thread(this::abort, "bloomgate-bench-cleanup");
  private final CountDownLatch closed = new CountDownLatch(1);

  private Workspace(Path root) {
    this.root = root;
  }

  /** Makes a workspace inside {@code parent}, which must exist. */
  public static Workspace in(Path parent) throws IOException {
    if (!Files.isDirectory(parent)) {
      throw new BenchException("%s is not a directory", parent);
    }
    if (!Files.isWritable(parent)) {
      throw new BenchException("%s is not writable", parent);
    }
    Workspace workspace = new Workspace(Files.createTempDirectory(parent, "bloomgate-bench-"));
    Runtime.getRuntime().addShutdownHook(workspace.hook);
    return workspace;
  }

  /** Returns {@code path} if it exists, and otherwise its nearest ancestor that does. */
  public static Path nearestExisting(Path path) {
    Path existing = path.toAbsolutePath();
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    return existing;
  }

  /** Makes an empty directory whose name starts with {@code purpose}. */
  public Path newDirectory(String purpose) throws IOException {
    return Files.createTempDirectory(root, purpose + "-");
  }

  /** Fails now, rather than minutes into a load, if the disk has less than {@code bytes} free. */
  public void requireSpace(long bytes) throws IOException {
    long free = Files.getFileStore(root).getUsableSpace();
    if (free < bytes) {
      throw new BenchException(
          "this run needs about %s in %s, which has %s free",
          Units.bytes((double) bytes), root, Units.bytes((double) free));
    }
  }

  /** Removes a directory inside a workspace early, to free its space. */
  public static void deleteTree(Path directory) throws IOException {
    if (Files.exists(directory)) {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      deleteTree(root);
    } finally {
      closed.countDown();
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException shuttingDown) {
        // The hook is already running, and ends now that the latch is open.
      }
    }
  }

  /** Lets the command close its databases first: one that is open would go on making files. */
  private void abort() {
    owner.interrupt();
    if (!Uninterruptibles.awaitUninterruptibly(closed, TIME_TO_UNWIND)) {
      try {
        deleteTree(root);
      } catch (IOException e) {
        System.err.println("error: could not remove " + root + ": " + e);
      }
    }
  }
}
