/**
 * The policies' work on running flows: {@code Adjuster} for {@code lba-adjust}, and {@code Rebalancer} with the other
 * classes for {@code utility}. Both work in slices, and only ask for moves and commands.
 */
package org.scmptcp.engine.balance;
