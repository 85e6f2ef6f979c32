/**
 * The audit trail: who did what, and what was amiss. A node records what it sees, and all nodes keep the union of their
 * entries, so neither writing nor reading needs a leader. The check of a caller's role is here too.
 */
package org.scmptcp.app.audit;
