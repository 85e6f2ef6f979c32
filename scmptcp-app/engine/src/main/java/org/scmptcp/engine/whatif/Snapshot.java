package org.scmptcp.engine.whatif;

import java.util.List;
import java.util.Map;
import org.scmptcp.engine.network.ClosedLinks;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.plan.Outlook;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Topology;

/** The network and its traffic at one time. Nothing in it changes, so any thread may read it. */
public final class Snapshot {
    public final Settings settings;
    public final List<TransferState> transfers;
    /** The lasting load that no steered flow explains, on the links between switches that have any. */
    public final Map<Link, Double> unsteeredBps;
    /** Of those that carry anything. */
    final Map<Link, Double> measuredBps;
    /** With no link closed. */
    final Topology whole;
    final List<Drain> drains;
    final Outlook outlook;

    public Snapshot(Settings settings, Topology whole, List<Drain> drains, Outlook outlook,
            List<TransferState> transfers, Map<Link, Double> measuredBps, Map<Link, Double> unsteeredBps) {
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
