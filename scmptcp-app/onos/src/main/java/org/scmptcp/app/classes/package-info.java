/** The traffic classes: their JSON, and their two sources. The engine applies them. */
package org.scmptcp.app.classes;
