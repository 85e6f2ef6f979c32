/** Writes findings as text or as JSON, in bounded memory. A finding is a JSON object in both cases. */
package org.scmptcp.inspect.report;
