/**
 * What is measured. A {@link io.bloomgate.bench.scenario.Scenario} gives each engine the same work
 * to be timed, and every lookup of a store runs in {@link io.bloomgate.bench.scenario.LookupLoop}.
 * The classes about upkeep, such as {@link io.bloomgate.bench.scenario.Growth}, watch Bloomgate
 * alone.
 */
@NullMarked
package io.bloomgate.bench.scenario;

import org.jspecify.annotations.NullMarked;
