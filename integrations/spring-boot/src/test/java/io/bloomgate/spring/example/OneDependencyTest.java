package io.bloomgate.spring.example;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.spring.support.App;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;

class OneDependencyTest {
  /** The jars that this module does not bring to an application. */
  private static final Pattern OPTIONAL =
      Pattern.compile(
          "(micrometer-(core|jakarta)|spring-boot-(starter-)?(health|micrometer|flyway)|flyway|jackson|h2"
              + "|checker-qual|junit|assertj).*\\.jar");

  @Test
  void exampleRunsWithoutActuatorMicrometerOrFlyway(@TempDir Path folder) throws Exception {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !OPTIONAL.matcher(new File(entry).getName()).matches())
            .collect(joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        new ArrayList<>(
            List.of(java, "-XX:TieredStopAtLevel=1", "-cp", classPath, Main.class.getName()));
    command.addAll(
        List.of(
            "--bloomgate.mode=lease",
            "--bloomgate.lease=10s",
            "--spring.jpa.hibernate.ddl-auto=update"));
    App.login(App.newDatabase()).forEach(property -> command.add("--" + property));
    Path output = folder.resolve("output");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(Files.readString(output)).contains("1 of 10000 addresses taken");
    assertThat(process.exitValue()).isZero();
  }

  static final class Main {
    public static void main(String[] arguments) {
      SpringApplication.run(SignUp.class, arguments).close();
    }
  }
}
