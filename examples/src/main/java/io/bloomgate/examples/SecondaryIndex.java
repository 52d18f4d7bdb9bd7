package io.bloomgate.examples;

import io.bloomgate.Codec;
import io.bloomgate.CompositeCodec;
import io.bloomgate.store.Batch;
import io.bloomgate.store.Cursor;
import io.bloomgate.store.KeyValueStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the city of each user, and finds the users of a city. One column family maps a user to a
 * city. A second, the index, has a key of city and user for each of them, and no values.
 */
public final class SecondaryIndex {
  private record Resident(String city, long user) {}

  private static final CompositeCodec<Resident> RESIDENTS = Codec.record(Resident.class);
  private static final byte[] NO_VALUE = {};

  private final KeyValueStore<Long, String> cities;
  private final KeyValueStore<Resident, byte[]> index;

  SecondaryIndex(KeyValueStore<Long, String> cities) {
    this.cities = cities;
    this.index = cities.createFamily("users-by-city", RESIDENTS, Codec.bytes());
  }

  /**
   * Adds or moves a user. One batch changes both families, so they agree even after a crash. The
   * lock keeps a second writer from changing the old city between its lookup and the batch.
   */
  synchronized void put(long user, String city) {
    // The removal comes first, so a user who stays in the same city keeps the index entry.
    Batch<Long, String> batch = removalOf(user).put(user, city);
    batch.in(index).put(new Resident(city, user), NO_VALUE);
    cities.write(batch);
  }

  synchronized void delete(long user) {
    cities.write(removalOf(user));
  }

  private Batch<Long, String> removalOf(long user) {
    Batch<Long, String> batch = cities.batch();
    String city = cities.get(user);
    if (city != null) {
      batch.delete(user).in(index).delete(new Resident(city, user));
    }
    return batch;
  }

  /** Returns the users in the order of their ids. A cursor sees one moment, so it needs no lock. */
  List<Long> usersIn(String city) {
    List<Long> users = new ArrayList<>();
    try (Cursor<Resident, byte[]> residents = index.scanPrefix(RESIDENTS.prefix(city))) {
      while (residents.next()) {
        users.add(residents.key().user());
      }
    }
    return users;
  }

  boolean hasUsersIn(String city) {
    return index.containsPrefix(RESIDENTS.prefix(city));
  }

  /** Takes the store's directory. */
  public static void main(String[] args) {
    if (args.length != 1) {
      System.err.println("Usage: SecondaryIndex DIRECTORY");
      System.exit(2);
    }
    try (KeyValueStore<Long, String> cities =
        KeyValueStore.builder(Path.of(args[0])).open(Codec.int64(), Codec.utf8())) {
      SecondaryIndex users = new SecondaryIndex(cities);
      users.put(1, "York");
      users.put(2, "Yorktown");
      users.put(3, "Paris");
      users.put(4, "York");
      System.out.println("in York: " + users.usersIn("York"));

      users.put(3, "York");
      users.delete(1);
      System.out.println("after a move and a delete: " + users.usersIn("York"));
      System.out.println("anyone in Paris: " + users.hasUsersIn("Paris"));
    }
  }
}
