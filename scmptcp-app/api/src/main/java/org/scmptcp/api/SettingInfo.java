package org.scmptcp.api;

import com.google.auto.value.AutoValue;
import java.util.List;

/** One setting. */
@AutoValue
public abstract class SettingInfo {
    public abstract String name();

    /** The one in force. */
    public abstract String value();

    public abstract String defaultValue();

    public abstract String description();

    /** The values that it takes, in words. */
    public abstract String allowed();

    /** All its values, if they are a few words. Otherwise empty. */
    public abstract List<String> choices();

    public static SettingInfo of(String name, String value, String defaultValue, String description, String allowed,
            List<String> choices) {
        return new AutoValue_SettingInfo(name, value, defaultValue, description, allowed, List.copyOf(choices));
    }
}
