package org.scmptcp.engine.wire;

/** A frame's headers cannot be read. Outsiders cause it at will, so it carries no stack trace. */
public final class DefectException extends Exception {
    private final Defect defect;

    DefectException(Defect defect) {
        super(defect.name(), null, false, false);
        this.defect = defect;
    }

    public Defect defect() {
        return defect;
    }
}
