package org.scmptcp.api;

/** Who did what, and what was amiss. Each node keeps the whole trail, so it answers even while there is no leader. */
public interface ScmptcpAudit {
    /**
     * The service as a front end uses it for one of its users. Its actions are recorded under that name, or refused
     * with {@link ScmptcpException.Forbidden}. Those of the injected service are recorded with no user.
     */
    ScmptcpService serviceFor(Caller caller);

    /** The latest entries that match, oldest first. */
    Page<AuditEntry> entries(AuditQuery query);
}
