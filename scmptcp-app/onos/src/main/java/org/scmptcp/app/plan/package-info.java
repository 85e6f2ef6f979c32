/** The contact plan: its JSON, its two sources, and its check against the network. The engine follows it. */
package org.scmptcp.app.plan;
