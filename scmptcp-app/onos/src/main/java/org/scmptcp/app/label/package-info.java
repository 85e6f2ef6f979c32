/** Keeps labels valid across links and terms: where frames must go without one, and what each one means. */
package org.scmptcp.app.label;
