package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.bloomgate.spring.internal.repository.MappedColumn;
import io.bloomgate.spring.internal.repository.MappedEntity;
import io.bloomgate.spring.support.App;
import io.bloomgate.spring.zoo.Zoo;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.function.SqmFunctionRegistry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.dao.EmptyResultDataAccessException;

class MappingTest {
  private static App app;

  @BeforeEach
  void start() throws Exception {
    if (app == null) {
      app =
          App.start(
              Zoo.class,
              App.newDatabase(),
              "bloomgate.mode=sole-writer",
              "spring.jpa.hibernate.ddl-auto=create");
    }
    app.awaitFilters();
  }

  @AfterAll
  static void stop() {
    if (app != null) {
      app.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Keepers.findById, a query or an implementation of its own",
    "Keepers.existsById, a query or an implementation of its own",
    "Keepers.findLockedByBadge, takes a lock",
    "Keepers.countByBadge, checks its caller's transaction",
    "Keepers.existsBySecret, secret is converted",
    "Keepers.existsByShout, shout is converted",
    "Keepers.existsByWage, wage is a BigDecimal",
    "Keepers.existsByToken, token is a UUID sent as VARCHAR",
    "Cages.findById, the id is composite"
  })
  void unsafeLookupIsLeftAloneWithItsReason(String method, String reason) {
    assertThat(app.gates().leftAlone().get(method)).contains(reason);
  }

  @Test
  void methodsThatAreLeftAloneKeepTheirAnswers() {
    Zoo.Keepers keepers = app.bean(Zoo.Keepers.class);
    Zoo.Keeper keeper = new Zoo.Keeper();
    keeper.id = 5;
    keeper.badge = "b1";
    keeper.secret = "abc";
    keeper.shout = "hey";
    keeper.wage = new BigDecimal("1.5");
    keeper.token = new UUID(1, 2);
    keepers.save(keeper);

    assertThat(keepers.findById(-5L)).isPresent();
    assertThat(keepers.existsById(6L)).isTrue();
    assertThat(keepers.findByBadge("b")).isPresent();
    assertThat(keepers.getByBadge("other")).isPresent();
    assertThat(keepers.existsByBadgeNot("other")).isTrue();
    assertThat(keepers.existsBySecret("abc")).isTrue();
    assertThat(keepers.existsByWage(new BigDecimal("1.500"))).isTrue();
    assertThat(keepers.existsByToken(keeper.token)).isTrue();

    assertThat(keepers.existsByBadge("b1")).isTrue();
    assertThat(keepers.findAllById(List.of(5L, 6L))).hasSize(1);
    app.awaitSkip(() -> keepers.existsByBadge("b2"));
    // Hibernate 6's naming strategy lowers even a quoted name.
    assertThat(app.gates().stats().keySet()).anyMatch("public.Keeper's.Badge No"::equalsIgnoreCase);
  }

  @Test
  void skippedLookupThatMayNotReturnNullStillThrows() {
    assumeFalse(SpringBootVersion.getVersion().startsWith("3."), "Boot 3 ignores @NullMarked");
    Zoo.Keepers keepers = app.bean(Zoo.Keepers.class);
    app.awaitSkip(
        () ->
            assertThatThrownBy(() -> keepers.readByBadge("none"))
                .isInstanceOf(EmptyResultDataAccessException.class));
  }

  @Test
  void subclassIsFoundThroughEachRepository() {
    Zoo.Bird bird = new Zoo.Bird();
    bird.id = 1L;
    bird.ring = "r";
    Zoo.Truck truck = new Zoo.Truck();
    truck.id = 1L;
    Zoo.Animals animals = app.bean(Zoo.Animals.class);
    Zoo.Birds birds = app.bean(Zoo.Birds.class);
    app.inTransaction(
        () -> {
          app.bean(EntityManager.class).persist(bird);
          app.bean(EntityManager.class).persist(truck);
          assertThat(animals.findById(1L)).isPresent();
          assertThat(animals.existsById(1L)).isTrue();
        });
    assertThat(birds.findById(1L)).isPresent();
    assertThat(birds.existsByRing("r")).isTrue();
    assertThat(app.bean(Zoo.Trucks.class).existsById(1L)).isTrue();
    app.awaitSkip(() -> birds.existsByRing("s"));
    app.awaitSkip(() -> animals.findById(2L));
  }

  @Test
  void caseIsNotIgnoredByAnotherFunctionThanTheServers() throws Exception {
    EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
    EntityPersister birds = new MappedEntity(factory, Zoo.Bird.class).persister;
    MappedColumn ring = MappedColumn.of(birds, "ring");
    ring.requirePlainUpper(birds);
    SqmFunctionRegistry functions = birds.getFactory().getQueryEngine().getSqmFunctionRegistry();
    functions.namedDescriptorBuilder("upper", "unaccent").register();
    assertThatThrownBy(() -> ring.requirePlainUpper(birds)).hasMessageContaining("has replaced");
  }

  @Test
  void entityWhoseRowsAreNotOneTablesIsRefused() {
    EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
    assertThatThrownBy(
            () -> MappedColumn.of(new MappedEntity(factory, Zoo.Vehicle.class).persister, null))
        .hasMessage("its subclasses have a table each");
    assertThatThrownBy(
            () -> MappedColumn.of(new MappedEntity(factory, Zoo.Sign.class).persister, null))
        .hasMessage("the entity is loaded by a query of its own");
  }
}
