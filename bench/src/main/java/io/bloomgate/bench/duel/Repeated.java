package io.bloomgate.bench.duel;

/** An operation that must be undone before it can run again, and so is timed one at a time. */
record Repeated(Work.Step undo, Work.Step operation) implements Work {
  @Override
  public int maxStep() {
    return 1;
  }

  @Override
  public Step prepare(int operations) throws Exception {
    undo.run();
    return operation;
  }
}
