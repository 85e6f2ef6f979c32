package org.scmptcp.app;

import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import org.onosproject.cfg.ComponentConfigService;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies ONOS's component configuration. ONOS checks only a value's type, so a bad value is put back here. */
final class SettingsBinder {
    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ComponentConfigService service;
    private final String component;
    private final EngineLoop loop;
    /** By setting, until it is next changed. */
    private final Map<String, String> refusals = new ConcurrentSkipListMap<>();
    private Settings settings = Settings.DEFAULTS;

    SettingsBinder(ComponentConfigService service, String component, EngineLoop loop) {
        this.service = service;
        this.component = component;
        this.loop = loop;
    }

    synchronized void apply(Map<String, Object> properties) {
        for (Setting<?> setting : Settings.ALL) {
            String text = Objects.toString(properties.get(setting.name()), setting.defaultText());
            String old = settings.text(setting);
            if (text.equals(old)) {
                continue;
            }
            try {
                settings = settings.with(setting, text);
                refusals.remove(setting.name());
                log.info("{} is now {}", setting.name(), settings.get(setting));
            } catch (IllegalArgumentException e) {
                String refusal = "Refused the setting " + e.getMessage() + ". It stays " + Setting.quote(old) + ".";
                refusals.put(setting.name(), refusal);
                log.warn("{}", refusal);
                service.setProperty(component, setting.name(), old);
            }
        }
        Settings applied = settings;
        loop.post((engine, nowMs) -> engine.settingsChanged(nowMs, applied));
    }

    Collection<String> refusals() {
        return refusals.values();
    }
}
