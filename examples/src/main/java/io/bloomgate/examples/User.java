package io.bloomgate.examples;

/** A row of the table {@code users}. */
public record User(long id, String name) {}
