/** Runs state machines and failure detectors in simulated clusters. */
package dev.decree.testkit;
