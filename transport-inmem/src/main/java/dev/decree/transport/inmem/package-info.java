/** A transport for nodes that share a JVM. Start with {@link InMemoryNetwork}. */
package dev.decree.transport.inmem;
