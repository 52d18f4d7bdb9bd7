package io.bloomgate.spring.internal.repository;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.function.NamedSqmFunctionDescriptor;
import org.hibernate.sql.Template;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.util.ReflectionUtils;

/**
 * The calls of Hibernate and Spring Data that do not link on every supported version, and so are
 * made by name. They run only on versions that are known, where a getter is missing only if its
 * feature is.
 */
final class VersionedApi {
  private VersionedApi() {}

  /**
   * Returns the attribute that a part of a derived query compares, such as {@code address.zip}.
   * Spring Data 4 has moved the class of that path to another package.
   */
  static String attributeOf(Part part) {
    Object path = requireNonNull(get(part, "getProperty"));
    return (String) requireNonNull(get(path, "toDotPath"));
  }

  /** Returns whether the entity is temporal or audited, as it can be since Hibernate 7.4. */
  static boolean hasHistory(EntityPersister entity) {
    return get(entity, "getTemporalMapping") != null || get(entity, "getAuditMapping") != null;
  }

  /** Returns whether tenants have their own connections, schemas or roles. */
  static boolean separatesTenants(SessionFactoryOptions options) {
    return options.isMultiTenancyEnabled()
        || get(options, "getTenantSchemaMapper") != null
        || get(options, "getTenantCredentialsMapper") != null;
  }

  /**
   * Returns the expression that reads a column as it is. Its placeholder for the table differs by
   * version, and the compiler would copy the constant's value into this jar.
   */
  static String plainRead(String column) {
    Field placeholder = requireNonNull(ReflectionUtils.findField(Template.class, "TEMPLATE"));
    return ReflectionUtils.getField(placeholder, null) + "." + column;
  }

  /** Returns whether HQL's function of that name is SQL's, as an application can replace it. */
  static boolean isSqlsFunction(EntityPersister entity, String name) {
    Object function =
        entity.getFactory().getQueryEngine().getSqmFunctionRegistry().findFunctionDescriptor(name);
    return function != null
        && function.getClass() == NamedSqmFunctionDescriptor.class
        && name.equals(new DirectFieldAccessor(function).getPropertyValue("functionName"));
  }

  private static @Nullable Object get(Object target, String getter) {
    Method method = ReflectionUtils.findMethod(target.getClass(), getter);
    return method == null ? null : ReflectionUtils.invokeMethod(method, target);
  }
}
