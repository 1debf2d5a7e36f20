package dev.decree.examples.detector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.decree.detector.BoostingDetector;
import dev.decree.detector.PingTimeoutDetector;
import dev.decree.spi.FailureDetector;
import dev.decree.testkit.Simulation;
import dev.decree.testkit.contract.FailureDetectorContract;
import org.junit.jupiter.api.Test;

class PhiAccrualDetectorTest extends FailureDetectorContract {
  @Override
  protected FailureDetector newDetector() {
    return new PhiAccrualDetector();
  }

  @Test
  void membersMayRunThreeDifferentDetectors() {
    Simulation simulation = Simulation.ofLog()
        .withDetector(PingTimeoutDetector::new)
        .withDetector(BoostingDetector::new)
        .withDetector(PhiAccrualDetector::new);

    assertThat(simulation.run(1, 40).fewestWrites()).isGreaterThanOrEqualTo(100);
  }
}
