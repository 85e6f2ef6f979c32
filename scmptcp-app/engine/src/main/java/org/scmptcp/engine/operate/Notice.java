package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;

/** Something that the operator should attend to. */
@AutoValue
public abstract class Notice {
    public abstract String kind();

    public abstract String problem();

    public abstract String advice();

    public static Notice of(String kind, String problem, String advice) {
        return new AutoValue_Notice(kind, problem, advice);
    }
}
