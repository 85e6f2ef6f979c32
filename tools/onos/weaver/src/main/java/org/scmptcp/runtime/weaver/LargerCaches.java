package org.scmptcp.runtime.weaver;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Lets a node cache more of each consistent store. ONOS looks up a switch's master for every packet and rule, so with
 * more switches than the cache holds, it asks Raft each time, and finds no time for the links' probes.
 */
final class LargerCaches extends MethodVisitor {
    private static final int STOCK_ENTRIES = 1_000;
    private static final int ENTRIES = 32_000;

    LargerCaches(MethodVisitor next) {
        super(Opcodes.ASM9, next);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        super.visitIntInsn(opcode, opcode == Opcodes.SIPUSH && operand == STOCK_ENTRIES ? ENTRIES : operand);
    }
}
