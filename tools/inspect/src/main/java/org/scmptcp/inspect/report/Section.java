package org.scmptcp.inspect.report;

/** The lists of a report, in their order. */
public enum Section {
    CONNECTIONS("connections", "Connections"),
    REFUSED_JOINS("refusedJoins", "Refused joins"),
    FALLBACKS("fallbacks", "Fallbacks to TCP"),
    OTHER_FLOWS("otherFlows", "Other TCP flows"),
    OPTIONS("options", "scMPTCP options"),
    COUNTERS("counters", "sFlow interface records");

    final String key;
    final String title;

    Section(String key, String title) {
        this.key = key;
        this.title = title;
    }
}
