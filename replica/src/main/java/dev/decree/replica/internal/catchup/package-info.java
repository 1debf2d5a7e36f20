/** Fetches the slots and snapshots that a member lacks, and serves those that a peer lacks. */
package dev.decree.replica.internal.catchup;
