package org.scmptcp.app;

import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cfg.ConfigProperty;

/**
 * Keeps a restarted ONOS from deleting the rules that it finds in the switches. It knows none of them, and its first
 * poll comes a second after a switch connects, long before routes can be checked. Once the shield is down, its next
 * poll deletes those that nobody has claimed.
 */
final class RuleShield {
    static final String COMPONENT = "org.onosproject.net.flow.impl.FlowRuleManager";
    static final String PROPERTY = "allowExtraneousRules";
    /** Says that the setting is our doing, in case we crash before we put it back. The value is only a format. */
    private static final String KEY = "shield";

    private final ComponentConfigService configs;
    private final Records records;
    private boolean raised;

    RuleShield(ComponentConfigService configs, Records records) {
        this.configs = configs;
        this.records = records;
        raised = records.all().containsKey(KEY);
    }

    /** Leaves the setting alone if the operator has switched it on. */
    synchronized void raise() {
        ConfigProperty property = configs.getProperty(COMPONENT, PROPERTY);
        if (property != null && !property.asBoolean()) {
            records.put(KEY, new byte[] {1});
            raised = true;
            configs.setProperty(COMPONENT, PROPERTY, "true");
        }
    }

    synchronized void lower() {
        if (raised) {
            configs.setProperty(COMPONENT, PROPERTY, "false");
            records.remove(KEY);
            raised = false;
        }
    }

    synchronized boolean isRaised() {
        return raised;
    }
}
