/**
 * Predicts what a drain, a failure or another policy would do to the present traffic. Only
 * {@code SnapshotScan} touches the live engine. The rest works on its snapshot, in any thread.
 */
package org.scmptcp.engine.whatif;
