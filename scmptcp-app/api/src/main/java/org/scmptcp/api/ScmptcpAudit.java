package org.scmptcp.api;

/** Who did what, and what was amiss. Each node keeps the whole trail, so it answers even while there is no leader. */
public interface ScmptcpAudit {
    /**
     * The service as a front end uses it for one of its users. Its actions are recorded under that name, or refused
     * with {@link ScmptcpException.Forbidden}. Those of the injected service are recorded with no user.
     */
    ScmptcpService serviceFor(Caller caller);

    /** Records a request that a front end has turned away itself, before it could be made into a call. */
    void refused(Caller caller, String name, String detail, String cause);

    /** The latest entries that match, oldest first. */
    Page<AuditEntry> entries(AuditQuery query);
}
