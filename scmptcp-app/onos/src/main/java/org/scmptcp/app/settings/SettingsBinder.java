package org.scmptcp.app.settings;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Ascii;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cfg.ConfigProperty;
import org.scmptcp.api.PolicyInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.SettingInfo;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.engine.plugin.PluginCatalog;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies ONOS's component configuration. ONOS checks only a value's type, so a bad value is put back here. */
public final class SettingsBinder {
    private static final long STORE_WAIT_MS = 5000;
    /** ONOS says nothing when a setting is given the value that it has, so a refusal also ends by itself. */
    private static final long REFUSAL_MS = 60_000;
    private static final int MAX_NAME_LENGTH = 80;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final ComponentConfigService service;
    private final String component;
    /** Moves the sFlow socket, or refuses the address. */
    private final Consumer<Optional<InetSocketAddress>> sflowMover;
    /** Comes after any change, before the engine has it. */
    private final Runnable onChange;
    /** By setting, until it is next changed. */
    private final Map<String, Refusal> refusals = new ConcurrentSkipListMap<>();
    private volatile Settings settings = Settings.DEFAULTS;
    private volatile PluginCatalog plugins = PluginCatalog.EMPTY;
    /** The engine's, on the leader. */
    private Optional<EngineLoop> loop = Optional.empty();
    private BiConsumer<String, Optional<String>> outsideChanges = (change, refusal) -> { };

    public SettingsBinder(ComponentConfigService service, String component,
            Consumer<Optional<InetSocketAddress>> sflowMover, Runnable onChange) {
        this.service = service;
        this.component = component;
        this.sflowMover = sflowMover;
        this.onChange = onChange;
    }

    /** The listener is given each {@code name=value} that came by ONOS's own ways, and why if it was refused. */
    public synchronized void onOutsideChange(BiConsumer<String, Optional<String>> listener) {
        outsideChanges = listener;
    }

    public synchronized void steer(Optional<EngineLoop> leaders) {
        loop = leaders;
        setPlugins(plugins);
    }

    /** The setting may name one that is not among them, since applications start in any order. */
    public synchronized void setPlugins(PluginCatalog catalog) {
        plugins = catalog;
        loop.ifPresent(leaders -> leaders.post((engine, nowMs) -> engine.pluginsChanged(nowMs, catalog)));
    }

    /**
     * Applies a term's first settings. The mode is {@code active} only if nothing says otherwise, since a misspelt
     * or forgotten {@code observe} must not put rules into a network.
     */
    public synchronized void start(Map<String, Object> properties, boolean wasObserving) {
        String key = Settings.MODE.name();
        Map<String, Object> first = new HashMap<>(properties);
        first.putAll(stored());
        String active = Setting.word(Mode.ACTIVE);
        if (wasObserving || !Objects.toString(first.get(key), active).strip().equalsIgnoreCase(active)) {
            first.put(key, Setting.word(Mode.OBSERVE));
            store(Map.of(key, Setting.word(Mode.OBSERVE)));
        }
        apply(first);
    }

    /** Changes all the settings or none, and returns once the engine has them. Null stands for the default. */
    public synchronized void configure(Map<String, String> values) {
        Settings changed = settings;
        Map<String, String> texts = new LinkedHashMap<>();
        Map<String, String> old = new LinkedHashMap<>();
        for (Map.Entry<String, String> value : values.entrySet()) {
            Setting<?> setting = named(value.getKey());
            texts.put(setting.name(), Objects.toString(value.getValue(), setting.defaultText()));
            old.put(setting.name(), settings.text(setting));
            try {
                changed = changed.with(setting, texts.get(setting.name()));
                if (!changed.get(Settings.POLICY).equals(settings.get(Settings.POLICY))) {
                    plugins.require(changed.get(Settings.POLICY));
                }
            } catch (IllegalArgumentException e) {
                throw new ScmptcpException.BadInput(setting.name(), e.getMessage());
            }
        }
        boolean moves = texts.containsKey(Settings.SFLOW_ADDRESS.name());
        if (moves) {
            moveSflow(changed);
        }
        try {
            store(texts);
        } catch (RuntimeException e) {
            if (moves) {
                moveSflow(settings);
            }
            old.forEach((name, text) -> service.setProperty(component, name, text));
            throw e;
        }
        settings = changed;
        refusals.keySet().removeAll(texts.keySet());
        texts.forEach((name, text) -> log.info("{} is now {}", name, Setting.quote(text)));
        onChange.run();
        Settings applied = changed;
        loop.ifPresent(leaders -> leaders.insist((engine, nowMs) -> engine.settingsChanged(nowMs, applied)));
    }

    public List<SettingInfo> describe() {
        Settings now = current();
        Map<String, String> descriptions =
                properties().collect(toMap(ConfigProperty::name, ConfigProperty::description));
        return Settings.ALL.stream().map(setting -> SettingInfo.of(setting.name(), now.text(setting),
                setting.defaultText(), descriptions.getOrDefault(setting.name(), ""), setting.allowed(),
                setting == Settings.POLICY ? plugins.names() : setting.choices())).collect(toList());
    }

    public List<PolicyInfo> policies() {
        return plugins.describe(current().get(Settings.POLICY));
    }

    /** ONOS hands over its properties up to a second late, so those that it holds by now take precedence. */
    public synchronized void apply(Map<String, Object> handedOver) {
        Map<String, Object> properties = new HashMap<>(handedOver);
        properties.putAll(stored());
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
                outsideChanges.accept(setting.name() + "=" + text, Optional.empty());
            } catch (IllegalArgumentException e) {
                String refusal = "Refused the setting " + e.getMessage() + ". It stays " + Setting.quote(old) + ".";
                // Going back to no value at all makes it a change when the default is next given by name.
                boolean unsets = old.equals(setting.defaultText()) && setting != Settings.MODE;
                refusals.put(setting.name(), new Refusal(setting, refusal, unsets));
                log.warn("{}", refusal);
                outsideChanges.accept(setting.name() + "=" + text, Optional.of(e.getMessage()));
                // If every node put it back, the slowest could undo the operator's next change.
                if (loop.isPresent() && unsets) {
                    service.unsetProperty(component, setting.name());
                } else if (loop.isPresent()) {
                    service.setProperty(component, setting.name(), old);
                }
            }
        }
        onChange.run();
        Settings applied = settings;
        loop.ifPresent(leaders -> leaders.post((engine, nowMs) -> engine.settingsChanged(nowMs, applied)));
    }

    /** Takes no lock, since the engine's thread asks while a change waits for that thread. */
    public Settings current() {
        return settings;
    }

    /** Tells whether ONOS holds a value that somebody has given, even if that is the default. */
    public boolean isStored(Setting<?> setting) {
        return properties().anyMatch(property -> property.name().equals(setting.name()) && property.isSet());
    }

    public List<Warning> warnings() {
        return warnings(Time.nowMs());
    }

    List<Warning> warnings(long nowMs) {
        refusals.values().removeIf(refusal -> nowMs - refusal.atMs >= REFUSAL_MS || refusal.unset
                && isStored(refusal.setting)
                && refusal.setting.defaultText().equals(stored().get(refusal.setting.name())));
        return refusals.values().stream().map(refusal -> WarningKind.SETTING_REFUSED.warning(refusal.text))
                .collect(toList());
    }

    private static Setting<?> named(String name) {
        String quoted = Setting.quote(Ascii.truncate(name, MAX_NAME_LENGTH, "..."));
        return Settings.ALL.stream().filter(setting -> setting.name().equals(name)).findAny()
                .orElseThrow(() -> new ScmptcpException.BadInput(quoted.substring(1, quoted.length() - 1),
                        "no setting has the name " + quoted));
    }

    private void moveSflow(Settings wanted) {
        try {
            sflowMover.accept(wanted.get(Settings.SFLOW_ADDRESS));
        } catch (IllegalArgumentException e) {
            throw new ScmptcpException.Conflict(Settings.SFLOW_ADDRESS.name(), e.getMessage());
        }
    }

    /** Returns when ONOS shows the values, so that {@link #apply} cannot find some of them without the others. */
    private void store(Map<String, String> texts) {
        texts.forEach((name, text) -> service.setProperty(component, name, text));
        if (!Time.await(STORE_WAIT_MS, () -> stored().entrySet().containsAll(texts.entrySet()))) {
            throw new IllegalStateException("ONOS did not store the settings within " + STORE_WAIT_MS + " ms");
        }
    }

    private Map<String, String> stored() {
        return properties().collect(toMap(ConfigProperty::name,
                property -> Objects.toString(property.value(), property.defaultValue())));
    }

    private Stream<ConfigProperty> properties() {
        return Stream.ofNullable(service.getProperties(component)).flatMap(Set::stream);
    }

    private static final class Refusal {
        final long atMs = Time.nowMs();
        final Setting<?> setting;
        final String text;
        /** Whether it was put back by taking its value away. */
        final boolean unset;

        Refusal(Setting<?> setting, String text, boolean unset) {
            this.setting = setting;
            this.text = text;
            this.unset = unset;
        }
    }
}
