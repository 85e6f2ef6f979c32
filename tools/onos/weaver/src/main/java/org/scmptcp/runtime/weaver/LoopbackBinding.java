package org.scmptcp.runtime.weaver;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes a Netty server listen on loopback and not on every interface: {@code bind(port)} becomes
 * {@code bind(LOOPBACK, port)}, and the wildcard address becomes loopback.
 */
final class LoopbackBinding extends MethodVisitor {
    private static final String LOOPBACK = "127.0.0.1";

    LoopbackBinding(MethodVisitor next) {
        super(Opcodes.ASM9, next);
    }

    @Override
    public void visitLdcInsn(Object constant) {
        super.visitLdcInsn("0.0.0.0".equals(constant) ? LOOPBACK : constant);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        if (owner.startsWith("io/netty/bootstrap/") && name.equals("bind") && type.startsWith("(I)")) {
            super.visitLdcInsn(LOOPBACK);
            super.visitInsn(Opcodes.SWAP);
            super.visitMethodInsn(opcode, owner, name, "(Ljava/lang/String;" + type.substring(1), onInterface);
        } else {
            super.visitMethodInsn(opcode, owner, name, type, onInterface);
        }
    }
}
