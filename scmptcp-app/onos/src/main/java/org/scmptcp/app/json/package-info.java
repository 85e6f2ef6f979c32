/** How Jackson is set up: strictly for what operators write, and by fields for what passes between nodes. */
package org.scmptcp.app.json;
