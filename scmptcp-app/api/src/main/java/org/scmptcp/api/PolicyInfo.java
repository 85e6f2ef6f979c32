package org.scmptcp.api;

import com.google.auto.value.AutoValue;

/** A routing policy that the setting {@code policy} may name. */
@AutoValue
public abstract class PolicyInfo {
    public abstract String name();

    /** One line. A plug-in's is its author's text. */
    public abstract String description();

    /** False for a {@link org.scmptcp.api.policy.PolicyPlugin}. */
    public abstract boolean builtIn();

    /** Tells whether the setting names it. */
    public abstract boolean selected();

    public static PolicyInfo of(String name, String description, boolean builtIn, boolean selected) {
        return new AutoValue_PolicyInfo(name, description, builtIn, selected);
    }
}
