package org.scmptcp.api;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** Like {@link Json}, for the audit trail. */
public final class AuditJson {
    private AuditJson() {
    }

    public static ObjectNode entries(Page<AuditEntry> page) {
        return Json.with(Json.object().put("total", page.total()), "entries", page.items(), AuditJson::entry);
    }

    public static ObjectNode entry(AuditEntry entry) {
        return Json.object()
                .put("timeMs", entry.timeMs())
                .put("kind", Json.name(entry.kind()))
                .put("node", entry.node())
                .put("user", entry.user().orElse(null))
                .put("frontEnd", entry.frontEnd().map(Json::name).orElse(null))
                .put("name", entry.name())
                .put("detail", entry.detail())
                .put("failure", entry.failure().orElse(null))
                .put("message", entry.message());
    }
}
