package io.bloomgate.spring.example;

import io.bloomgate.spring.support.App;

/** Runs {@link SignUp} on a throwaway PostgreSQL server. */
public final class RunSignUp {
  private RunSignUp() {}

  public static void main(String[] arguments) throws Exception {
    App.builder(SignUp.class, App.newDatabase())
        .properties("bloomgate.mode=sole-writer", "spring.jpa.hibernate.ddl-auto=update")
        .run(arguments)
        .close();
  }
}
