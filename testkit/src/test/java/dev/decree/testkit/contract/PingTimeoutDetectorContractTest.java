package dev.decree.testkit.contract;

import dev.decree.detector.PingTimeoutDetector;
import dev.decree.spi.FailureDetector;

class PingTimeoutDetectorContractTest extends FailureDetectorContract {
  @Override
  protected FailureDetector newDetector() {
    return new PingTimeoutDetector();
  }
}
