package io.bloomgate.spring.internal.repository;

import java.util.ArrayList;
import java.util.List;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.ModelPartContainer;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Where a path of attributes leads in Hibernate's mapping of an entity.
 *
 * @param part null if the mapping has no such attribute
 * @param joins whether the path may leave the entity's own tables
 * @param aggregated whether it leads into one column that holds a whole embeddable, as JSON may
 */
record MappedAttribute(@Nullable ModelPart part, boolean joins, boolean aggregated) {
  /** Follows a path such as {@code contact.email}, or for null goes to the id. */
  static MappedAttribute of(EntityPersister entity, @Nullable String path) {
    if (path == null) {
      return new MappedAttribute(entity.getIdentifierMapping(), false, false);
    }
    ModelPart part = entity;
    boolean joins = false;
    boolean aggregated = false;
    for (String name : path.split("\\.", -1)) {
      part = part instanceof ModelPartContainer owner ? owner.findSubPart(name, null) : null;
      if (part instanceof EmbeddableValuedModelPart embedded) {
        aggregated |= embedded.getEmbeddableTypeDescriptor().getAggregateMapping() != null;
      } else {
        joins |= part == null || part.asBasicValuedModelPart() == null;
      }
    }
    return new MappedAttribute(part, joins || hasAssociation(part), aggregated);
  }

  /** Returns whether there is more to an entity or an attribute than values in its own row. */
  static boolean hasAssociation(@Nullable ModelPart part) {
    if (!(part instanceof EntityPersister || part instanceof EmbeddableValuedModelPart)) {
      return part == null || part.asBasicValuedModelPart() == null;
    }
    List<ModelPart> parts = new ArrayList<>();
    ((ModelPartContainer) part).visitSubParts(parts::add, null);
    return parts.stream().anyMatch(MappedAttribute::hasAssociation);
  }
}
