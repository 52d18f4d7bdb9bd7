package io.bloomgate.bench.contender;

import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** Several contenders open at once, so that they can take turns. */
public final class Lineup implements AutoCloseable {
  private final Map<Contender, Finder> databases = new EnumMap<>(Contender.class);
  private final Subject subject;
  private final boolean readsDirectly;

  public Lineup(Subject subject, Collection<Contender> contenders, Settings settings)
      throws Exception {
    this.subject = subject;
    readsDirectly = settings.directReads();
    try {
      for (Contender contender : contenders) {
        databases.put(contender, subject.open(contender, settings));
      }
      if (!readsDirectly) {
        fillPageCache();
      }
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  public Map<Contender, Finder> databases() {
    return Collections.unmodifiableMap(databases);
  }

  public boolean readsDirectly() {
    return readsDirectly;
  }

  /** Reads every table file once. */
  public void fillPageCache() throws Exception {
    subject.fillPageCache(databases.keySet());
  }

  @Override
  public void close() {
    databases.values().forEach(Finder::close);
  }
}
