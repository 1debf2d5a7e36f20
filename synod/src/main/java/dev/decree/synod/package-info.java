/** The roles of Paxos: acceptor, learner, and the leader with its scout and commander. */
package dev.decree.synod;
