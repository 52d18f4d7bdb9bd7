package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomgate.spring.dated.Dated;
import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.support.App;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.util.ClassUtils;

/** Features that the oldest Hibernate lacks. Each test is skipped where its feature is missing. */
class NewerHibernateTest {
  private static final String SOLE = "bloomgate.mode=sole-writer";

  private static Class<?> feature(String name) throws ClassNotFoundException {
    assumeTrue(ClassUtils.isPresent(name, null), "This Hibernate has no " + name);
    return Class.forName(name);
  }

  @ParameterizedTest
  @CsvSource({"schema_mapper, TenantSchemaMapper", "credentials_mapper, TenantCredentialsMapper"})
  void multiTenancyIsRefused(String setting, String type) throws Exception {
    Class<?>[] mapper = {feature("org.hibernate.context.spi." + type)};
    Map<String, Object> tenants =
        Map.of(
            "hibernate.multi_tenant." + setting,
            Proxy.newProxyInstance(
                getClass().getClassLoader(), mapper, (proxy, method, arguments) -> "public"));
    BeanPostProcessor configuring =
        new BeanPostProcessor() {
          @Override
          public Object postProcessBeforeInitialization(Object bean, String name) {
            if (bean instanceof AbstractEntityManagerFactoryBean factory) {
              factory.setJpaPropertyMap(tenants);
            }
            return bean;
          }
        };
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    assertThatThrownBy(
            () ->
                App.builder(Small.class, database)
                    .properties(SOLE)
                    .initializers(
                        context -> context.getBeanFactory().addBeanPostProcessor(configuring))
                    .run())
        .hasMessageStartingWith("Items cannot be gated: with multi-tenancy");
  }

  @ParameterizedTest
  @ValueSource(classes = {Dated.WithPrices.class, Dated.WithDeeds.class})
  void entityWithAHistoryIsRefused(Class<?> application) throws Exception {
    feature("org.hibernate.annotations.Audited");
    PGSimpleDataSource database = App.newDatabase();
    assertThatThrownBy(
            () -> App.start(application, database, SOLE, "spring.jpa.hibernate.ddl-auto=create"))
        .hasMessageMatching(
            "(Prices|Deeds) cannot be gated: the entity can be read as of an earlier time");
  }
}
