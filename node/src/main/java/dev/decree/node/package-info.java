/** Builds and runs one member. Start at {@link dev.decree.node.Node#builder}. */
package dev.decree.node;
