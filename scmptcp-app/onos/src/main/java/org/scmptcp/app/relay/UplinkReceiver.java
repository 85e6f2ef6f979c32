package org.scmptcp.app.relay;

import java.util.List;
import org.scmptcp.app.install.IntentInstaller;
import org.scmptcp.app.install.RuleCount;
import org.scmptcp.app.label.FilterStore;
import org.scmptcp.app.label.LinkProber;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.sflow.SflowCollector;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.sflow.Datagram;

/** The leader's end of the {@link Uplink}, for one term. */
public final class UplinkReceiver implements Uplink {
    private final EngineLoop loop;
    private final IntentInstaller installer;
    private final FilterStore filters;
    private final LinkProber prober;
    private final SflowCollector sflow;

    public UplinkReceiver(
            EngineLoop loop, IntentInstaller installer, FilterStore filters, LinkProber prober, SflowCollector sflow) {
        this.loop = loop;
        this.installer = installer;
        this.filters = filters;
        this.prober = prober;
        this.sflow = sflow;
    }

    @Override
    public void packets(List<Packet> batch) {
        batch.forEach(loop::postPacket);
    }

    @Override
    public void counters(List<RuleCount> batch) {
        batch.forEach(installer::counted);
    }

    @Override
    public void sflow(List<Datagram> batch) {
        batch.forEach(each -> sflow.take(each.source(), each.payload(), each.payload().length));
    }

    @Override
    public void filters(List<SwitchFilters> batch) {
        batch.forEach(each -> filters.setRules(each.switchId(), each.filters()));
    }

    @Override
    public void probes(List<ProbeArrival> batch) {
        loop.postReading((engine, nowMs) -> {
            batch.forEach(each -> prober.heard(each.inPort(), each.probe(), nowMs));
            return List.of();
        });
    }
}
