import org.jspecify.annotations.NullMarked;

/** Failure detectors, which decide when a member should lead. */
@NullMarked
module dev.decree.detector {
  requires static org.jspecify;
  requires transitive dev.decree.api;
  requires transitive com.google.guice;
  requires com.google.common;
  requires jakarta.inject;

  exports dev.decree.detector;

  provides dev.decree.spi.PlugIn with
      dev.decree.detector.internal.PingTimeoutPlugIn,
      dev.decree.detector.internal.BoostingPlugIn;
}
