package org.scmptcp.runtime.weaver;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Shortens the election timeout of the Raft servers inside ONOS. A lone node waits one to two timeouts for a leader
 * that cannot exist, for each of two partitions in turn, which was a third of the boot. A cluster's Raft servers run
 * in Atomix processes of their own and are not affected.
 */
final class QuickElection extends MethodVisitor {
    private static final Long STOCK_TIMEOUT_MS = 2_500L;
    /** Atomix insists on more than its heartbeat of 250 ms. */
    private static final Long TIMEOUT_MS = 300L;

    QuickElection(MethodVisitor next) {
        super(Opcodes.ASM9, next);
    }

    @Override
    public void visitLdcInsn(Object constant) {
        super.visitLdcInsn(STOCK_TIMEOUT_MS.equals(constant) ? TIMEOUT_MS : constant);
    }
}
