package io.bloomgate.spring.internal.repository;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.bloomgate.spring.Gated;
import io.bloomgate.spring.internal.jdbc.WriteInterceptor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.support.MethodInvocationValidator;
import org.springframework.data.repository.core.support.QueryCreationListener;
import org.springframework.data.repository.core.support.RepositoryFactoryBeanSupport;
import org.springframework.data.repository.core.support.RepositoryFactoryCustomizer;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;
import org.springframework.data.repository.query.RepositoryQuery;

/**
 * Puts two interceptors into one repository: the outer before its transaction advice, and the inner
 * after it, for lookups that must first flush as their query would.
 */
public final class GatedRepository implements RepositoryFactoryCustomizer {
  private static final String AFTER_FLUSH = GatedRepository.class.getName();

  private final WriteInterceptor writes;

  /** The query of each query method, by the method as text. */
  private final Map<String, RepositoryQuery> queries = new HashMap<>();

  private @Nullable RepositoryInformation information;
  private @Nullable ProxyFactory proxy;
  private final MethodInterceptor outer = this::beforeTransaction;
  private final MethodInterceptor inner = this::withinTransaction;
  private volatile Map<Method, GatedLookup<?>> gatedLookups = Map.of();

  private GatedRepository(WriteInterceptor writes) {
    this.writes = writes;
  }

  /** Returns null unless the bean is the factory of a {@link Gated} repository. */
  public static @Nullable GatedRepository addTo(Object bean, WriteInterceptor writes) {
    if (!(bean instanceof RepositoryFactoryBeanSupport<?, ?, ?> factory)
        || !AnnotatedElementUtils.hasAnnotation(factory.getObjectType(), Gated.class)) {
      return null;
    }
    GatedRepository repository = new GatedRepository(writes);
    factory.addRepositoryFactoryCustomizer(repository);
    return repository;
  }

  @Override
  public void customize(RepositoryFactorySupport factory) {
    factory.addRepositoryProxyPostProcessor(this::advise);
    // A class, since Spring Data reads the listener's type argument.
    factory.addQueryCreationListener(new Queries());
  }

  private final class Queries implements QueryCreationListener<RepositoryQuery> {
    @Override
    public void onCreation(RepositoryQuery query) {
      queries.put(query.getQueryMethod().toString(), query);
    }
  }

  private void advise(ProxyFactory proxy, RepositoryInformation repository) {
    information = repository;
    this.proxy = proxy;
    // The validator turns a null result into an exception where the method may not return one.
    boolean validated =
        proxy.getAdvisorCount() > 0
            && proxy.getAdvisors()[0].getAdvice() instanceof MethodInvocationValidator;
    proxy.addAdvice(validated ? 1 : 0, outer);
    proxy.addAdvice(inner);
  }

  public RepositoryInformation information() {
    return requireNonNull(information);
  }

  public List<LookupMethod> lookups(Map<Method, String> leftAlone) {
    ProxyFactory advised = requireNonNull(proxy);
    List<Advisor> skipped =
        Arrays.stream(advised.getAdvisors())
            .skip(advised.indexOf(outer))
            .filter(this::isApplicationsAdvice)
            .toList();
    return new LookupFinder(
            information(), requireNonNull(advised.getTargetClass()), queries, skipped)
        .find(leftAlone);
  }

  private boolean isApplicationsAdvice(Advisor advisor) {
    Object advice = advisor.getAdvice();
    return !advice.equals(outer)
        && !advice.equals(inner)
        && Stream.of("aop.interceptor.Expose", "dao.", "data.", "transaction.")
            .noneMatch(
                name -> advice.getClass().getName().startsWith("org.springframework." + name));
  }

  public void activate(Map<Method, GatedLookup<?>> gatedLookups) {
    this.gatedLookups = new HashMap<>(gatedLookups);
  }

  private @Nullable Object beforeTransaction(MethodInvocation call) throws Throwable {
    GatedLookup<?> lookup = gatedLookups.get(call.getMethod());
    if (lookup == null || writes.isThreadIsolated()) {
      return call.proceed();
    }
    ProxyMethodInvocation invocation = (ProxyMethodInvocation) call;
    if (lookup.mustFlush()) {
      invocation.setUserAttribute(AFTER_FLUSH, lookup);
      return call.proceed();
    }
    return lookup.answer(invocation);
  }

  private @Nullable Object withinTransaction(MethodInvocation call) throws Throwable {
    return call instanceof ProxyMethodInvocation invocation
            && invocation.getUserAttribute(AFTER_FLUSH) instanceof GatedLookup<?> lookup
        ? lookup.answerAfterFlush(invocation, writes)
        : call.proceed();
  }

  /** Returns the name of a method, with the types of its parameters if several queries share it. */
  public String nameOf(Method method) {
    long namesakes =
        queries.values().stream()
            .filter(query -> query.getQueryMethod().getName().equals(method.getName()))
            .count();
    return namesakes < 2
        ? method.getName()
        : Arrays.stream(method.getParameterTypes())
            .map(Class::getSimpleName)
            .collect(joining(", ", method.getName() + "(", ")"));
  }

  /** Returns the simple name of its interface. */
  public String name() {
    return information().getRepositoryInterface().getSimpleName();
  }
}
