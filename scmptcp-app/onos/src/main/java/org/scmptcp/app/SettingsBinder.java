package org.scmptcp.app;

import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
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
    /** Moves the sFlow socket, or refuses the address. */
    private final Consumer<Optional<InetSocketAddress>> sflowMover;
    /** By setting, until it is next changed. */
    private final Map<String, String> refusals = new ConcurrentSkipListMap<>();
    private Settings settings = Settings.DEFAULTS;

    SettingsBinder(ComponentConfigService service, String component, EngineLoop loop,
            Consumer<Optional<InetSocketAddress>> sflowMover) {
        this.service = service;
        this.component = component;
        this.loop = loop;
        this.sflowMover = sflowMover;
    }

    synchronized void apply(Map<String, Object> properties) {
        for (Setting<?> setting : Settings.ALL) {
            String text = Objects.toString(properties.get(setting.name()), setting.defaultText());
            String old = settings.text(setting);
            if (text.equals(old)) {
                continue;
            }
            try {
                Settings changed = settings.with(setting, text);
                if (setting == Settings.SFLOW_ADDRESS) {
                    sflowMover.accept(changed.get(Settings.SFLOW_ADDRESS));
                }
                settings = changed;
                refusals.remove(setting.name());
                log.info("{} is now {}", setting.name(), Setting.quote(text));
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

    synchronized Settings current() {
        return settings;
    }

    Collection<String> refusals() {
        return refusals.values();
    }
}
