package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.dao.TransactionSource;
import io.bloomgate.internal.upkeep.FilterBudget;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code GateBuilder} held when it built a gate.
 *
 * @param feed null for a sole writer
 * @param wroteNothing whether a write that failed so is known to have changed nothing
 * @param isBackendsAnswer whether a failure shows that the backend has finished with the write,
 *     which may have changed something all the same
 * @param failedWritesEndWithin how long any other failed write may still land, or null for ever
 * @param transactionKeyLimit the most keys of one transaction that are held; more count as unknown
 */
public record GateSettings<K>(
    String name,
    Backend.Factory<K> backend,
    @Nullable ChangeFeed<K> feed,
    boolean autoCommit,
    @Nullable TransactionSource transactions,
    Predicate<? super Throwable> wroteNothing,
    Predicate<? super Throwable> isBackendsAnswer,
    @Nullable Duration failedWritesEndWithin,
    double rate,
    FilterBudget budget,
    long cacheBytes,
    int checksPerSecond,
    boolean shadow,
    int transactionKeyLimit) {}
