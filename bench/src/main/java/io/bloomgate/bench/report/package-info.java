/**
 * The report: its measurements, and its page, charts and data files. Start at {@link
 * io.bloomgate.bench.report.ReportMeasurements}.
 */
@NullMarked
package io.bloomgate.bench.report;

import org.jspecify.annotations.NullMarked;
