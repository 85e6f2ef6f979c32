package org.scmptcp.api;

import org.onosproject.event.EventListener;

/** Hears scMPTCP's events, in order and within about 100 ms, on a thread that it must not block. */
public interface ScmptcpListener extends EventListener<ScmptcpEvent> {
}
