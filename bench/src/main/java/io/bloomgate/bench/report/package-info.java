/** The report: its measurements, and its page, charts and data files. */
@NullMarked
package io.bloomgate.bench.report;

import org.jspecify.annotations.NullMarked;
