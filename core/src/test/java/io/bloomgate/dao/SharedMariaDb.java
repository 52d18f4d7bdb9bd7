package io.bloomgate.dao;

/** Gives the throwaway MariaDB server to the tests of other modules. */
public final class SharedMariaDb {
  private SharedMariaDb() {}

  /** Returns the URL, with a login, of a new database. The driver is mariadb or mysql. */
  public static String newDatabase(String driver) throws Exception {
    return MariaDb.shared().newDatabase(driver) + "&user=admin&password=" + MariaDb.PASSWORD;
  }
}
