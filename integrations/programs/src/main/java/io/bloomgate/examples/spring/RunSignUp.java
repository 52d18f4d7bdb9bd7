package io.bloomgate.examples.spring;

import io.bloomgate.testing.Postgres;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Runs {@link SignUp} on a throwaway PostgreSQL server. */
public final class RunSignUp {
  private RunSignUp() {}

  public static void main(String[] arguments) throws Exception {
    on(Postgres.shared().newDatabase(), SignUp.class)
        .properties("bloomgate.mode=sole-writer", "spring.jpa.hibernate.ddl-auto=update")
        .run(arguments)
        .close();
  }

  /** Returns an application that logs in to {@code database}. */
  public static SpringApplicationBuilder on(PGSimpleDataSource database, Class<?> application) {
    return new SpringApplicationBuilder(application)
        .bannerMode(Banner.Mode.OFF)
        .properties(
            "spring.datasource.url=jdbc:postgresql://127.0.0.1:%d/%s"
                .formatted(database.getPortNumbers()[0], database.getDatabaseName()),
            "spring.datasource.username=" + database.getUser(),
            "spring.datasource.password=" + database.getPassword());
  }
}
