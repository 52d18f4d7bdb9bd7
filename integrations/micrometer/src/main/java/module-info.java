/** Micrometer meters for stores and gates. */
@SuppressWarnings("requires-transitive-automatic") // As Micrometer ships it.
module io.bloomgate.micrometer {
  requires transitive io.bloomgate.core;
  requires transitive micrometer.core;

  exports io.bloomgate.micrometer;
}
