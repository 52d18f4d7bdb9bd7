/** Micrometer meters for stores and gates. */
module io.bloomgate.micrometer {
  requires transitive io.bloomgate.core;

  // Static, since the Spring starter brings this module to applications without Micrometer.
  requires static micrometer.core;

  exports io.bloomgate.micrometer;
}
