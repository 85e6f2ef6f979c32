package org.scmptcp.app.audit;

import com.google.common.reflect.Reflection;
import java.util.Optional;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.Caller;
import org.scmptcp.api.Page;
import org.scmptcp.api.ScmptcpAudit;
import org.scmptcp.api.ScmptcpService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records what happens on this node: in ONOS's log, in the trail, and on the other nodes. */
public final class Auditor implements ScmptcpAudit {
    private static final Caller UNKNOWN = Caller.of(Caller.FrontEnd.ONOS, Optional.empty(), true);

    final AuditTrail trail;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final String node;
    private final AuditSync sync;
    private final ScmptcpService service;

    /** @param service does whatever it is asked, and records nothing */
    public Auditor(String node, AuditTrail trail, AuditSync sync, ScmptcpService service) {
        this.node = node;
        this.trail = trail;
        this.sync = sync;
        this.service = service;
    }

    @Override
    public ScmptcpService serviceFor(Caller caller) {
        return Reflection.newProxy(ScmptcpService.class, new AuditedService(service, caller, this));
    }

    @Override
    public Page<AuditEntry> entries(AuditQuery query) {
        return trail.read(query);
    }

    @Override
    public void refused(Caller caller, String name, String detail, String cause) {
        order(AuditEntry.Kind.REFUSAL, caller, name, detail, Optional.of(cause));
    }

    /** For a change that came by ONOS's own ways, and so by nobody that can be named. */
    public void changedThroughOnos(String name, String detail, Optional<String> refusal) {
        order(refusal.isPresent() ? AuditEntry.Kind.REFUSAL : AuditEntry.Kind.ACTION, UNKNOWN, name, detail, refusal);
    }

    void order(AuditEntry.Kind kind, Caller caller, String name, String detail, Optional<String> failure) {
        record(entry(kind, name, detail).user(caller.user().map(AuditLine::plain))
                .frontEnd(Optional.of(caller.frontEnd())).failure(failure.map(AuditLine::plain)).build());
    }

    void note(AuditEntry.Kind kind, String name, String detail) {
        record(entry(kind, name, detail).build());
    }

    private AuditEntry.Builder entry(AuditEntry.Kind kind, String name, String detail) {
        return AuditEntry.builder().timeMs(System.currentTimeMillis()).node(AuditLine.plain(node)).kind(kind)
                .name(AuditLine.plain(name)).detail(AuditLine.plain(detail));
    }

    private void record(AuditEntry entry) {
        if (entry.kind() == AuditEntry.Kind.WARNING || entry.kind() == AuditEntry.Kind.EVENT) {
            log.warn("{}", entry.message());
        } else {
            log.info("{}", entry.message());
        }
        sync.spread(trail.add(entry));
    }
}
