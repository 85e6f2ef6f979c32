/** The benchmarks that need only the engine. JMH runs each in a JVM of its own. */
package org.scmptcp.microbench;
