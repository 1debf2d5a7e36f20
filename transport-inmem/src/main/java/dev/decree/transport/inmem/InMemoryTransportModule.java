package dev.decree.transport.inmem;

import static java.util.Objects.requireNonNull;

import com.google.inject.AbstractModule;
import com.google.inject.Scopes;
import dev.decree.spi.Transport;

/** Binds a node's {@link Transport} to an {@link InMemoryNetwork}. */
public final class InMemoryTransportModule extends AbstractModule {
  private final InMemoryNetwork network;

  /** Every node of a cluster must be given the same network. */
  public InMemoryTransportModule(InMemoryNetwork network) {
    this.network = requireNonNull(network, "network");
  }

  @Override
  protected void configure() {
    bind(Transport.class).toProvider(network::newTransport).in(Scopes.SINGLETON);
  }
}
