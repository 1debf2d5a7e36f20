package dev.decree.testkit.contract;

import dev.decree.detector.BoostingDetector;
import dev.decree.spi.FailureDetector;

class BoostingDetectorContractTest extends FailureDetectorContract {
  @Override
  protected FailureDetector newDetector() {
    return new BoostingDetector();
  }
}
