package org.scmptcp.runtime;

import java.util.function.Consumer;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowSwitchListener;
import org.onosproject.openflow.controller.RoleState;
import org.projectfloodlight.openflow.protocol.OFPortStatus;

/** Hears only that switches come and go. */
public final class SwitchPresence implements OpenFlowSwitchListener {
    private final Consumer<Dpid> added;
    private final Consumer<Dpid> removed;

    public SwitchPresence(Consumer<Dpid> added, Consumer<Dpid> removed) {
        this.added = added;
        this.removed = removed;
    }

    @Override
    public void switchAdded(Dpid dpid) {
        added.accept(dpid);
    }

    @Override
    public void switchRemoved(Dpid dpid) {
        removed.accept(dpid);
    }

    @Override
    public void switchChanged(Dpid dpid) {
    }

    @Override
    public void portChanged(Dpid dpid, OFPortStatus status) {
    }

    @Override
    public void receivedRoleReply(Dpid dpid, RoleState requested, RoleState response) {
    }
}
