package io.bloomgate.spring.internal.repository;

import io.bloomgate.spring.internal.gate.KeyMapping;
import io.bloomgate.spring.internal.sql.TableColumn;
import java.sql.Types;
import java.util.List;
import org.hibernate.loader.ast.internal.SingleIdEntityLoaderProvidedQueryImpl;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EntityIdentifierMapping;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.persister.entity.AbstractEntityPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.UnionSubclassEntityPersister;
import org.hibernate.type.CustomType;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.jspecify.annotations.Nullable;

/**
 * The column that holds an attribute just as the entity has it.
 *
 * @param tableSql the table as Hibernate's SQL spells it
 * @param qualified whether that names a schema
 * @param isId whether it is the entity's whole id
 */
public record MappedColumn(
    String tableSql,
    boolean qualified,
    TableColumn target,
    Class<?> keyClass,
    KeyMapping<?> type,
    boolean isId) {

  /**
   * Returns the column of an attribute such as {@code contact.email}, or of the id if that is null.
   */
  public static MappedColumn of(EntityPersister entity, @Nullable String attribute)
      throws NotGated {
    requirePlain(entity);
    MappedAttribute found = MappedAttribute.of(entity, attribute);
    if (found.joins()) {
      throw new NotGated(attribute + " is an association or a collection, or lies beyond one");
    }
    ModelPart part = found.part();
    BasicValuedModelPart basic = part == null ? null : part.asBasicValuedModelPart();
    if (basic == null) {
      throw new NotGated(
          attribute == null
              ? "the id is composite"
              : attribute + " is composite; compare its parts");
    }
    String name = attribute == null ? "the id" : attribute;
    List<String> table = TableColumn.partsOf(basic.getContainingTableExpression());
    List<String> column = TableColumn.partsOf(basic.getSelectionExpression());
    if (table.isEmpty() || column.size() != 1 || basic.isFormula() || found.aggregated()) {
      throw new NotGated(name + " is not a column of a table");
    }
    JdbcMapping mapping = basic.getJdbcMapping();
    if (isConverted(basic)) {
      throw new NotGated(name + " is converted on its way to the database");
    }
    Class<?> keyClass = mapping.getJavaTypeDescriptor().getJavaTypeClass();
    KeyMapping<?> type = KeyMapping.of(keyClass);
    if (type == null || !KeyMapping.isSentUnchanged(keyClass, sqlType(mapping.getJdbcType()))) {
      throw new NotGated(
          name
              + " is a "
              + keyClass.getSimpleName()
              + " sent as "
              + mapping.getJdbcType().getFriendlyName()
              + ", but only integers, text and UUIDs that are sent as such can be gated");
    }
    TableColumn target = new TableColumn(table.get(table.size() - 1), column.get(0));
    return new MappedColumn(
        basic.getContainingTableExpression(),
        table.size() > 1,
        target,
        keyClass,
        type,
        part instanceof EntityIdentifierMapping);
  }

  /** Returns whether the driver gets an attribute's values as they are, and its texts as text. */
  static boolean isSentAsItIs(BasicValuedModelPart basic) {
    return !isConverted(basic)
        && (basic.getJavaType().getJavaTypeClass() != String.class
            || KeyMapping.isSentUnchanged(
                String.class, sqlType(basic.getJdbcMapping().getJdbcType())));
  }

  private static boolean isConverted(BasicValuedModelPart basic) {
    JdbcMapping mapping = basic.getJdbcMapping();
    String read = basic.getCustomReadExpression();
    String write = basic.getCustomWriteExpression();
    return mapping.getValueConverter() != null
        || mapping instanceof CustomType
        || !isHibernates(mapping.getJavaTypeDescriptor())
        || !isHibernates(mapping.getJdbcType())
        || (read != null && !read.equals(VersionedApi.plainRead(basic.getSelectionExpression())))
        || (write != null && !write.equals("?"));
  }

  /** Refuses unless a query that ignores case would call the server's {@code upper} on this. */
  public void requirePlainUpper(EntityPersister entity) throws NotGated {
    if (keyClass != String.class) {
      throw new NotGated("it ignores the case of " + target.column() + ", which is no text");
    }
    if (!VersionedApi.isSqlsFunction(entity, "upper")) {
      throw new NotGated("it ignores case, and the application has replaced Hibernate's upper");
    }
  }

  private static void requirePlain(EntityPersister entity) throws NotGated {
    if (entity instanceof UnionSubclassEntityPersister && entity.hasSubclasses()) {
      throw new NotGated("its subclasses have a table each");
    }
    if (!(entity instanceof AbstractEntityPersister standard)
        || !isHibernates(entity)
        || standard.getSingleIdLoader() instanceof SingleIdEntityLoaderProvidedQueryImpl) {
      throw new NotGated("the entity is loaded by a query of its own");
    }
    if (VersionedApi.hasHistory(entity)) {
      throw new NotGated("the entity can be read as of an earlier time");
    }
  }

  private static int sqlType(JdbcType type) {
    return type.getDefaultSqlTypeCode() == SqlTypes.UUID
        ? Types.OTHER
        : type.getJdbcTypeCode() == Types.OTHER ? Types.JAVA_OBJECT : type.getJdbcTypeCode();
  }

  private static boolean isHibernates(Object object) {
    return object.getClass().getName().startsWith("org.hibernate.");
  }
}
