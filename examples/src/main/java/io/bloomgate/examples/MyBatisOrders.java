package io.bloomgate.examples;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.JdbcKeys;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.exceptions.PersistenceException;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.mariadb.jdbc.MariaDbDataSource;

/** Puts a gate behind a MyBatis mapper. Give it the JDBC URL of an empty MariaDB database. */
public final class MyBatisOrders {
  /** A row whose id MyBatis sets when it is inserted. */
  public static final class Order {
    private int id;
    private final String reference;

    Order(String reference) {
      this.reference = reference;
    }

    public int getId() {
      return id;
    }

    public void setId(int id) {
      this.id = id;
    }

    public String getReference() {
      return reference;
    }
  }

  /** An application's own mapper, which knows nothing of Bloomgate. */
  public interface OrderMapper {
    @Update("CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, reference CHAR(9) UNIQUE)")
    void createTable();

    @Insert("INSERT INTO orders (reference) VALUES (#{reference})")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insert(Order order);

    @Select("SELECT COUNT(*) FROM orders WHERE id = #{id}")
    int countById(int id);

    default boolean exists(int id) {
      return countById(id) > 0;
    }
  }

  private MyBatisOrders() {}

  public static void main(String[] args) throws SQLException {
    if (args.length != 1) {
      throw new IllegalArgumentException("Give the JDBC URL of an empty MariaDB database");
    }
    DataSource database = new MariaDbDataSource(args[0]);
    Configuration myBatis =
        new Configuration(new Environment("example", new JdbcTransactionFactory(), database));
    myBatis.addMapper(OrderMapper.class);
    try (SqlSession session = new SqlSessionFactoryBuilder().build(myBatis).openSession(true)) {
      OrderMapper mapper = session.getMapper(OrderMapper.class);
      mapper.createTable();
      try (Gate<Integer> gate =
          Gate.builder(Codec.int32())
              .keys(JdbcKeys.int32(database, "orders", "id"))
              .soleWriter()
              .autoCommit()
              .build()) {
        OrderMapper orders =
            gate.wrap(OrderMapper.class, mapper)
                .looksUp(OrderMapper::countById)
                .writes(OrderMapper::insert, Order::getId)
                .addsNoKeys(OrderMapper::createTable)
                .build();
        gate.awaitFilters();
        use(orders);
        System.out.println("the database got " + gate.stats().backendLookups() + " lookups");
      }
    }
  }

  private static void use(OrderMapper orders) {
    for (int i = 0; i < 100; i++) {
      orders.insert(new Order("order " + i));
    }
    try {
      orders.insert(new Order("order 7"));
    } catch (PersistenceException duplicate) {
      System.out.println("the second order 7 was refused");
    }
    int found = 0;
    for (int id = 0; id < 10_000; id++) {
      found += orders.exists(id) ? 1 : 0;
    }
    System.out.println("10000 lookups found " + found + " orders");
  }
}
