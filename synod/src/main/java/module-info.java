import org.jspecify.annotations.NullMarked;

/** Agreement on one value per slot. Pure: no thread, clock, random source, socket or file. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module dev.decree.synod {
  requires static org.jspecify;
  requires transitive dev.decree.api;

  exports dev.decree.synod to
      dev.decree.replica,
      dev.decree.testkit;
}
