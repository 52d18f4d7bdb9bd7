package io.bloomgate.spring.small;

import io.bloomgate.spring.Gated;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** An application of one table, which starts quickly. */
@EnableAutoConfiguration
@EnableJpaRepositories(considerNestedRepositories = true)
public class Small {
  public static final String SCHEMA = "CREATE TABLE item (id bigint PRIMARY KEY)";

  @Entity(name = "Item")
  public static class Item {
    @Id public Long id;

    protected Item() {}

    public Item(long id) {
      this.id = id;
    }
  }

  @Gated
  public interface Items extends JpaRepository<Item, Long> {}
}
