package io.bloomgate.spring;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.internal.jdbc.Watch;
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
import org.springframework.data.jpa.repository.query.PartTreeJpaQuery;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.support.MethodInvocationValidator;
import org.springframework.data.repository.core.support.QueryCreationListener;
import org.springframework.data.repository.core.support.RepositoryFactoryCustomizer;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;
import org.springframework.data.repository.query.RepositoryQuery;

/**
 * Puts two interceptors into one repository: the outer before its transaction advice, and the inner
 * after it, for lookups that must first flush as their query would.
 */
final class GatedRepository implements RepositoryFactoryCustomizer {
  private static final String AFTER_FLUSH = GatedRepository.class.getName();

  private final Watch watch;

  /** For each query method as text, whether its query is derived from its name. */
  private final Map<String, Boolean> derived = new HashMap<>();

  private @Nullable RepositoryInformation information;
  private @Nullable ProxyFactory proxy;
  private final MethodInterceptor outer = this::beforeTransaction;
  private final MethodInterceptor inner = this::withinTransaction;
  private volatile Map<Method, Route<?>> routes = Map.of();

  GatedRepository(Watch watch) {
    this.watch = watch;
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
      derived.put(query.getQueryMethod().toString(), query instanceof PartTreeJpaQuery);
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

  RepositoryInformation information() {
    return requireNonNull(information);
  }

  List<Lookup> lookups(Map<Method, String> leftAlone) {
    ProxyFactory advised = requireNonNull(proxy);
    List<Advisor> skipped =
        Arrays.stream(advised.getAdvisors())
            .skip(advised.indexOf(outer))
            .filter(this::isApplications)
            .toList();
    return new Lookups(information(), requireNonNull(advised.getTargetClass()), derived, skipped)
        .find(leftAlone);
  }

  private boolean isApplications(Advisor advisor) {
    Object advice = advisor.getAdvice();
    return !advice.equals(outer)
        && !advice.equals(inner)
        && Stream.of("aop.interceptor.Expose", "dao.", "data.", "transaction.")
            .noneMatch(
                name -> advice.getClass().getName().startsWith("org.springframework." + name));
  }

  void activate(Map<Method, Route<?>> routes) {
    this.routes = new HashMap<>(routes);
  }

  private @Nullable Object beforeTransaction(MethodInvocation call) throws Throwable {
    Route<?> route = routes.get(call.getMethod());
    if (route == null || watch.threadHasOwnView()) {
      return call.proceed();
    }
    ProxyMethodInvocation invocation = (ProxyMethodInvocation) call;
    if (route.mustFlush()) {
      invocation.setUserAttribute(AFTER_FLUSH, route);
      return call.proceed();
    }
    return route.answer(invocation);
  }

  private @Nullable Object withinTransaction(MethodInvocation call) throws Throwable {
    return call instanceof ProxyMethodInvocation invocation
            && invocation.getUserAttribute(AFTER_FLUSH) instanceof Route<?> route
        ? route.answerAfterFlush(invocation, watch)
        : call.proceed();
  }
}
