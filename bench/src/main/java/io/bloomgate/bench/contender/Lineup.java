package io.bloomgate.bench.contender;

import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Several contenders open at once, so that they can take turns. */
public final class Lineup implements AutoCloseable {
  private final Map<Contender, Database> databases = new EnumMap<>(Contender.class);
  private final Set<Tree> trees = new HashSet<>();
  private final boolean readsDirectly;

  public Lineup(Testbed testbed, Collection<Contender> contenders, Settings settings)
      throws Exception {
    readsDirectly = settings.directReads();
    try {
      for (Contender contender : contenders) {
        databases.put(contender, testbed.open(contender, settings));
        trees.add(testbed.tree(contender));
      }
      if (!readsDirectly) {
        fillPageCache();
      }
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  public Map<Contender, Database> databases() {
    return Collections.unmodifiableMap(databases);
  }

  public boolean readsDirectly() {
    return readsDirectly;
  }

  /** Reads every table file once. */
  public void fillPageCache() throws IOException {
    for (Tree tree : trees) {
      tree.fillPageCache();
    }
  }

  @Override
  public void close() {
    databases.values().forEach(Database::close);
  }
}
