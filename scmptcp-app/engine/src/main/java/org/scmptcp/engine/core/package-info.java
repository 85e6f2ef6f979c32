/** What every part of the engine may use: the time, timers, the settings, counters, events and decisions. */
package org.scmptcp.engine.core;
