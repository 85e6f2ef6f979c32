package org.scmptcp.engine.settings;

import java.util.Locale;

/** Whether the application steers traffic, or only watches it. */
public enum Mode {
    ACTIVE,
    OBSERVE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
