package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.Bottleneck;
import org.scmptcp.api.ClassInfo;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.EventPage;
import org.scmptcp.api.EventQuery;
import org.scmptcp.api.Explanation;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Observation;
import org.scmptcp.api.Page;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.PolicyInfo;
import org.scmptcp.api.Prediction;
import org.scmptcp.api.Query;
import org.scmptcp.api.Sample;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpListener;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SettingInfo;
import org.scmptcp.api.Status;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.api.Supposition;
import org.scmptcp.api.TopologyInfo;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.app.classes.ClassManager;
import org.scmptcp.app.plan.PlanManager;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.settings.SettingsBinder;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.wire.Frame;

/** The leader's answers. {@link ServiceProxy} brings it the calls of every node. */
public final class LeaderService implements ScmptcpService {
    private final EngineAccess access;
    private final PinsAndDrains orders;
    private final PlanManager plans;
    private final ClassManager classes;
    private final EventFeed events;
    private final NetworkReport networkReport;
    private final StatusReport status;
    private final SettingsBinder settings;
    private final Listeners listeners;
    private final WhatIf whatIf;

    public LeaderService(EngineAccess access, PinsAndDrains orders, PlanManager plans, ClassManager classes,
            EventFeed events, NetworkReport networkReport, StatusReport status, SettingsBinder settings,
            Listeners listeners) {
        this.access = access;
        this.orders = orders;
        this.plans = plans;
        this.classes = classes;
        this.events = events;
        this.networkReport = networkReport;
        this.status = status;
        this.settings = settings;
        this.listeners = listeners;
        whatIf = new WhatIf(access, networkReport);
    }

    @Override
    public Status status() {
        return status.status();
    }

    @Override
    public List<ConnectionInfo> connections() {
        return new ConnectionListing(access.snapshot()).all();
    }

    @Override
    public Page<ConnectionInfo> connections(Query query) {
        return new ConnectionListing(access.snapshot()).connections(query, access.names());
    }

    @Override
    public Page<SubflowInfo> subflows(Query query) {
        return new ConnectionListing(access.snapshot()).subflows(query, access.names());
    }

    @Override
    public Page<SubflowInfo> flows(Query query) {
        return new ConnectionListing(access.plainFlows()).subflows(query, access.names());
    }

    @Override
    public ConnectionInfo connection(String connection) {
        return new ConnectionListing(access.read(reports -> reports.snapshot(connection))).all().get(0);
    }

    @Override
    public List<LinkInfo> links() {
        return networkReport.links();
    }

    @Override
    public List<Bottleneck> bottlenecks() {
        return networkReport.bottlenecks();
    }

    @Override
    public TopologyInfo topology() {
        return networkReport.topology();
    }

    @Override
    public List<Sample> history(long afterMs) {
        return access.read(Reports::history).stream()
                .map(totals -> Sample.of(access.clock.timeMs(totals.timeMs()), totals.rateBps(), totals.mptcpBps(),
                        totals.connections(), totals.subflows(), totals.flows(), totals.bottlenecks()))
                .filter(sample -> sample.timeMs() > afterMs).collect(toList());
    }

    @Override
    public EventPage events(EventQuery query) {
        return events.read(query);
    }

    @Override
    public void addListener(ScmptcpListener listener) {
        listeners.addListener(listener);
    }

    @Override
    public void removeListener(ScmptcpListener listener) {
        listeners.removeListener(listener);
    }

    @Override
    public Observation observation() {
        return SampleEstimate.of(access.read(Reports::samples));
    }

    @Override
    public Explanation explain(String connection) {
        return new Explanations(access).of(connection);
    }

    @Override
    public Explanation explain(String connection, int srcPort) {
        return new Explanations(access).of(connection, srcPort);
    }

    @Override
    public Explanation explain(FlowId flow) {
        return new Explanations(access).of(flow);
    }

    @Override
    public List<SettingInfo> settings() {
        return settings.describe();
    }

    @Override
    public List<PolicyInfo> policies() {
        return settings.policies();
    }

    @Override
    public void configure(Map<String, String> values) {
        settings.configure(values);
        orders.sync();
    }

    @Override
    public List<DeviceId> path(List<String> switches) {
        NetworkNames names = access.names();
        return switches.stream().map(text -> names.findSwitch("path", text).orElseThrow(() ->
                new ScmptcpException.BadInput("path", "no switch has the id or name " + Setting.quote(text))))
                .map(DeviceId::deviceId).collect(toList());
    }

    @Override
    public void open(String connection, int srcPort, int count, Optional<Integer> addressId, boolean backup) {
        access.call((engine, nowMs) -> engine.open(nowMs, connection, srcPort, count, addressId, backup));
    }

    @Override
    public void close(String connection, int srcPort) {
        access.call((engine, nowMs) -> engine.close(nowMs, connection, srcPort));
    }

    @Override
    public void reroute(String connection, int srcPort, List<DeviceId> path) {
        access.call((engine, nowMs) -> engine.reroute(nowMs, connection, srcPort, Translation.switches(path)));
    }

    @Override
    public void reroute(FlowId flow, List<DeviceId> path) {
        access.call((engine, nowMs) ->
                engine.reroute(nowMs, Translation.tuple(flow, Frame.UNTAGGED), Translation.switches(path)));
    }

    @Override
    public PinInfo pin(FlowId flow, List<DeviceId> path) {
        return orders.pin(flow, path);
    }

    @Override
    public PinInfo pin(String connection, int srcPort, List<DeviceId> path) {
        return orders.pin(connection, srcPort, path);
    }

    @Override
    public void unpin(String connection, int srcPort) {
        orders.unpin(connection, srcPort);
    }

    @Override
    public void unpin(FlowId flow) {
        orders.unpin(flow);
    }

    @Override
    public List<PinInfo> pins() {
        return orders.pins();
    }

    @Override
    public DrainInfo drain(String target) {
        return orders.drain(target);
    }

    @Override
    public void restore(String target) {
        orders.restore(target);
    }

    @Override
    public List<DrainInfo> drains() {
        return orders.drains();
    }

    @Override
    public List<ClassInfo> classes() {
        return classes.list();
    }

    @Override
    public List<ClassInfo> loadClasses(InputStream json) {
        return classes.load(json);
    }

    @Override
    public List<ClassInfo> putClass(TrafficClass trafficClass, Optional<String> before) {
        return classes.put(trafficClass, before);
    }

    @Override
    public List<ClassInfo> removeClass(String name) {
        return classes.remove(name);
    }

    @Override
    public List<ClassInfo> clearClasses() {
        return classes.clear();
    }

    @Override
    public Prediction whatIf(Supposition supposition) {
        return whatIf.predict(supposition);
    }

    @Override
    public void exportScenario(OutputStream json) throws IOException {
        whatIf.export(json);
    }

    @Override
    public Optional<PlanInfo> plan() {
        return plans.info();
    }

    @Override
    public PlanInfo loadPlan(InputStream json) {
        return plans.load(json);
    }

    @Override
    public void clearPlan() {
        plans.clear();
    }

    @Override
    public void exportPlan(OutputStream json) throws IOException {
        plans.export(json);
    }

    @Override
    public List<HandoverInfo> handovers(int limit) {
        return plans.handovers(limit);
    }
}
