package io.bloomgate.bench.duel;

import io.bloomgate.bench.contender.Client;
import java.util.List;
import java.util.function.Supplier;
import org.rocksdb.RocksDBException;

/** The work of the calls that write. Each step reads its last write back. */
final class Writes {
  static final int BATCH_KEYS = 100;

  private Writes() {}

  @FunctionalInterface
  private interface Write {
    void run(Client<byte[]> client, Entry entry) throws RocksDBException;
  }

  static Work put(Side side, Supplier<Entry> entries) {
    return each(side, entries, true, (client, entry) -> client.put(entry.key(), entry.value()));
  }

  static Work putIfAbsent(Side side, Supplier<Entry> entries) {
    return each(
        side,
        entries,
        true,
        (client, entry) ->
            Answers.require(
                client.putIfAbsent(entry.key(), entry.value()) == entry.isNew(),
                "putIfAbsent misjudged a key"));
  }

  static Work mapPut(Side side, Supplier<Entry> entries) {
    return each(
        side,
        entries,
        true,
        (client, entry) ->
            Answers.require(
                (client.mapPut(entry.key(), entry.value()) == null) == entry.isNew(),
                "put misjudged the old value"));
  }

  static Work compute(Side side) {
    return each(
        side,
        Entry.stored(side.data()),
        true,
        (client, entry) ->
            client.compute(
                entry.key(),
                old -> {
                  Answers.requireEntry(entry.index(), old);
                  return entry.value();
                }));
  }

  static Work delete(Side side) {
    return each(
        side, Entry.stored(side.data()), false, (client, entry) -> client.delete(entry.key()));
  }

  static Work batch(Side side) {
    Supplier<Entry> fresh = Entry.fresh(side.data());
    return operations -> {
      Client<byte[]> client = side.client();
      List<Entry> entries = Entry.take(operations * BATCH_KEYS, fresh);
      List<byte[]> keys = entries.stream().map(Entry::key).toList();
      List<byte[]> values = entries.stream().map(Entry::value).toList();
      return () -> {
        for (int from = 0; from < keys.size(); from += BATCH_KEYS) {
          client.putAll(
              keys.subList(from, from + BATCH_KEYS), values.subList(from, from + BATCH_KEYS));
        }
        readBack(client, entries, true);
      };
    };
  }

  private static Work each(Side side, Supplier<Entry> source, boolean stores, Write write) {
    return operations -> {
      Client<byte[]> client = side.client();
      List<Entry> entries = Entry.take(operations, source);
      return () -> {
        for (Entry entry : entries) {
          write.run(client, entry);
        }
        readBack(client, entries, stores);
      };
    };
  }

  private static void readBack(Client<byte[]> client, List<Entry> entries, boolean stored)
      throws RocksDBException {
    Entry last = entries.get(entries.size() - 1);
    if (stored) {
      Answers.requireEntry(last.index(), client.get(last.key()));
    } else {
      Answers.require(!client.contains(last.key()), "a deleted key was found");
    }
  }
}
