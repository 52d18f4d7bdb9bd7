package io.bloomgate.examples;

import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.MybatisSqlSessionFactoryBuilder;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import javax.sql.DataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;

/** The MyBatis-Plus mapper that the manual's snippets wrap. */
public final class Customers {
  /** A row. */
  public static class Customer {
    private Long id;

    public Long getId() {
      return id;
    }

    public void setId(Long id) {
      this.id = id;
    }
  }

  /** Has only inherited methods. */
  public interface CustomerMapper extends BaseMapper<Customer> {}

  private Customers() {}

  public static CustomerMapper mapper(DataSource source) {
    var myBatis =
        new MybatisConfiguration(new Environment("manual", new JdbcTransactionFactory(), source));
    myBatis.addMapper(CustomerMapper.class);
    return new MybatisSqlSessionFactoryBuilder()
        .build(myBatis)
        .openSession(true)
        .getMapper(CustomerMapper.class);
  }
}
