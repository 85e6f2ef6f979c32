package org.scmptcp.api;

import org.onosproject.event.EventListener;

/** Hears scMPTCP's events, on ONOS's event thread, which it must not block. */
public interface ScmptcpListener extends EventListener<ScmptcpEvent> {
}
