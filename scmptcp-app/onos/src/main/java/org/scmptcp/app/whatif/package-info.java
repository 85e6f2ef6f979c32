/** Puts the engine's snapshots and predictions into the operator's names, as an answer or as a scenario. */
package org.scmptcp.app.whatif;
