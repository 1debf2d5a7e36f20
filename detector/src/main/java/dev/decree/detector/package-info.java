/** The shipped failure detectors, and their Guice modules. */
package dev.decree.detector;
