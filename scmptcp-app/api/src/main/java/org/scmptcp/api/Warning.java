package org.scmptcp.api;

import com.google.auto.value.AutoValue;

/** Something that the operator should attend to. It goes away when its cause does. */
@AutoValue
public abstract class Warning {
    /** One word for programs: a {@link WarningKind#code}. */
    public abstract String kind();

    public abstract String problem();

    /** What to do. */
    public abstract String advice();

    /** Both sentences. */
    public String text() {
        return problem() + " " + advice();
    }

    public static Warning of(String kind, String problem, String advice) {
        return new AutoValue_Warning(kind, problem, advice);
    }
}
