package org.scmptcp.app.recovery;

import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cfg.ConfigProperty;
import org.scmptcp.app.store.Records;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a restarted ONOS from deleting the rules that it finds in the switches. It knows none of them, and its first
 * poll comes a second after a switch connects, long before routes can be checked. Once the shield is down, its next
 * poll deletes those that nobody has claimed. No other setting of ONOS's own is ever changed.
 *
 * <p>A switch that connects before the application is active is polled without it, and loses its rules. And if the
 * first node to lead after a restart of all dies before another has its record, the setting stays on.
 */
public final class RuleShield {
    public static final String COMPONENT = "org.onosproject.net.flow.impl.FlowRuleManager";
    public static final String PROPERTY = "allowExtraneousRules";
    /** ONOS takes it for "true", and no operator would spell it so. That tells our doing from theirs. */
    static final String OUR_TRUE = "tRUE";
    /** Says that we have raised it, in case we crash. After the format comes whether the setting had been given. */
    private static final String KEY = "shield";
    private static final byte FORMAT = 2;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ComponentConfigService configs;
    private final Records records;
    /** Null while the shield is down. */
    private volatile byte[] record;

    public RuleShield(ComponentConfigService configs, Records records) {
        this.configs = configs;
        this.records = records;
        record = records.all().get(KEY);
    }

    /** Tells whether the operator lets ONOS keep rules that it does not know. */
    public static boolean isOperators(ConfigProperty property) {
        return property != null && property.asBoolean() && !OUR_TRUE.equals(property.value());
    }

    /** Leaves the setting alone if it is on. */
    synchronized void raise() {
        ConfigProperty property = configs.getProperty(COMPONENT, PROPERTY);
        if (property != null && !property.asBoolean()) {
            record = new byte[] {FORMAT, (byte) (property.isSet() ? 1 : 0)};
            records.put(KEY, record);
            configs.setProperty(COMPONENT, PROPERTY, OUR_TRUE);
            log.warn("Switched on ONOS's {} until the network has been found again", PROPERTY);
        }
    }

    /** Puts the setting back as it was, unless the operator has switched it on since. */
    public synchronized void lower() {
        if (record == null) {
            return;
        }
        ConfigProperty property = configs.getProperty(COMPONENT, PROPERTY);
        // Release 0.1.0 wrote only the format, 1, and spelt its value like anybody's.
        boolean firstFormat = record.length < 2;
        if (property != null && (firstFormat || !isOperators(property))) {
            if (!firstFormat && record[1] == 1 || property.isSet() && !property.asBoolean()) {
                configs.setProperty(COMPONENT, PROPERTY, "false");
            } else {
                configs.unsetProperty(COMPONENT, PROPERTY);
            }
            log.info("Switched ONOS's {} off again", PROPERTY);
        }
        records.remove(KEY);
        record = null;
    }

    public boolean isRaised() {
        return record != null;
    }
}
