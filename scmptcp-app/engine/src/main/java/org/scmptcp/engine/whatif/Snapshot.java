package org.scmptcp.engine.whatif;

import java.util.List;
import java.util.Map;
import org.scmptcp.engine.network.ClosedLinks;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.plan.Outlook;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Topology;

/** The network and its traffic at one time. Nothing in it changes, so any thread may read it. */
public final class Snapshot {
    public final Settings settings;
    public final List<TransferState> transfers;
    /** The lasting load that no steered flow explains, on the links that have any. */
    public final Map<LinkName, Double> unsteeredBps;
    /** Of the links that carry anything. */
    final Map<LinkName, Double> measuredBps;
    /** With no link closed. */
    final Topology whole;
    final List<Drain> drains;
    final Outlook outlook;

    public Snapshot(Settings settings, Topology whole, List<Drain> drains, Outlook outlook,
            List<TransferState> transfers, Map<LinkName, Double> measuredBps, Map<LinkName, Double> unsteeredBps) {
        this.settings = settings;
        this.whole = whole;
        this.drains = drains;
        this.outlook = outlook;
        this.transfers = transfers;
        this.measuredBps = measuredBps;
        this.unsteeredBps = unsteeredBps;
    }

    /** With the links closed that the drains and the contact plan close. */
    public Topology topology() {
        return whole.closing(ClosedLinks.of(whole, drains, outlook));
    }
}
