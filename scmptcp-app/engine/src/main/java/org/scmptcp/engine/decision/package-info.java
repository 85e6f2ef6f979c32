/** What the engine asks of its host. */
package org.scmptcp.engine.decision;
