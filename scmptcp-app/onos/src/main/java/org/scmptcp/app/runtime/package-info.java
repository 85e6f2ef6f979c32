/** What every other package builds on: threads, queues, the clock, lifetimes, faults, and the engine's loop. */
package org.scmptcp.app.runtime;
