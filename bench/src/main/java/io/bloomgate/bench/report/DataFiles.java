package io.bloomgate.bench.report;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The report as JSON and CSV. What was not measured is null or an empty cell. */
final class DataFiles {
  private DataFiles() {}

  static void writeJson(Path file, Report report) throws IOException {
    new ObjectMapper()
        .registerModule(nanAsNull())
        .writerWithDefaultPrettyPrinter()
        .writeValue(file.toFile(), report);
  }

  /**
   * No cell can be a formula: a user's only text here is a bound, which starts with a quote mark.
   */
  static <R> void writeCsv(Path file, Class<R> type, List<R> rows) throws IOException {
    CsvMapper mapper =
        CsvMapper.builder()
            .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .addModule(nanAsNull())
            .build();
    mapper.writer(mapper.schemaFor(type).withHeader()).writeValue(file.toFile(), rows);
  }

  private static SimpleModule nanAsNull() {
    return new SimpleModule()
        .addSerializer(
            double.class,
            new JsonSerializer<Double>() {
              @Override
              public void serialize(Double value, JsonGenerator out, SerializerProvider provider)
                  throws IOException {
                if (Double.isFinite(value)) {
                  out.writeNumber(value);
                } else {
                  out.writeNull();
                }
              }
            });
  }
}
