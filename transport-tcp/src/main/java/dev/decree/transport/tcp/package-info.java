/** A transport for nodes in different processes. Start with {@link TcpTransportModule}. */
package dev.decree.transport.tcp;
