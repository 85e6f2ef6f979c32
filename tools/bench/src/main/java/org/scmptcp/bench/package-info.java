/** The part of the benchmarks that runs inside ONOS. It is never installed with the application. */
package org.scmptcp.bench;
