package io.bloomgate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs the Java in the manual, each snippet on a new database. */
class SnippetsTest {
  private static final Pattern SNIPPET = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);

  private static final String PROGRAM =
      """
      import com.baomidou.mybatisplus.core.mapper.BaseMapper;
      import io.bloomgate.*;
      import io.bloomgate.dao.*;
      import io.bloomgate.examples.*;
      import io.bloomgate.examples.Customers.*;
      import io.bloomgate.filter.*;
      import io.bloomgate.micrometer.*;
      import io.bloomgate.springtx.*;
      import io.bloomgate.store.*;
      import java.io.*;
      import java.sql.*;
      import java.util.*;

      public class Snippet {
        static Gate<Long> gate;
        static KeyValueStore<String, String> db;

        public static void run(java.nio.file.Path directory) throws Exception {
          var dataSource = new org.h2.jdbcx.JdbcDataSource();
          dataSource.setUrl("jdbc:h2:mem:" + UUID.randomUUID());
          var registry = new io.micrometer.core.instrument.simple.SimpleMeterRegistry();
          try (Connection connection = dataSource.getConnection();
              var store = KeyValueStore.builder(directory.resolveSibling("given"))
                  .open(Codec.utf8(), Codec.utf8())) {
            db = store;
            UserDao dao = new JdbcUserDao(connection);
            var keys = JdbcKeys.int64(dataSource, "users", "id");
            try (var given = Gate.builder(Codec.int64()).keys(keys).soleWriter().autoCommit().build()) {
              given.awaitFilters();
              gate = given;
              SNIPPET
            }
          }
        }
      }
      """;

  static List<String> snippets() throws IOException {
    List<String> snippets = new ArrayList<>();
    for (String page :
        List.of(
            "dao.md",
            "expiry.md",
            "filter.md",
            "keys.md",
            "memory.md",
            "micrometer.md",
            "prefixes.md",
            "spring-transactions.md",
            "store.md",
            "wrapping.md")) {
      String text = Files.readString(Path.of("..", "docs", page));
      SNIPPET.matcher(text).results().forEach(match -> snippets.add(match.group(1)));
    }
    return snippets;
  }

  @ParameterizedTest(name = "snippet {index}")
  @MethodSource("snippets")
  void snippetCompilesAndRuns(String snippet, @TempDir Path directory) throws Exception {
    String given =
        snippet.contains("CustomerMapper") ? "var mapper = Customers.mapper(dataSource);" : "";
    Path source = directory.resolve("Snippet.java");
    Files.writeString(source, PROGRAM.replace("SNIPPET", given + snippet));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();

    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, "-proc:none", source.toString());

    assertThat(exit).as(errors.toString(UTF_8)).isZero();
    URL[] classes = {directory.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(classes, getClass().getClassLoader())) {
      var run = loader.loadClass("Snippet").getMethod("run", Path.class);
      assertThatCode(() -> run.invoke(null, directory.resolve("store"))).doesNotThrowAnyException();
    }
  }
}
