package org.scmptcp.runtime.weaver;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes a Netty server listen on one address and not on every interface: {@code bind(port)} becomes
 * {@code bind(address, port)}, and the wildcard address becomes that one.
 */
final class AddressBinding extends MethodVisitor {
    private final String address;

    /** The address is that of a system property, or else loopback. */
    AddressBinding(MethodVisitor next, String property) {
        super(Opcodes.ASM9, next);
        this.address = System.getProperty(property, "127.0.0.1");
    }

    @Override
    public void visitLdcInsn(Object constant) {
        super.visitLdcInsn("0.0.0.0".equals(constant) ? address : constant);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        if (owner.startsWith("io/netty/bootstrap/") && name.equals("bind") && type.startsWith("(I)")) {
            super.visitLdcInsn(address);
            super.visitInsn(Opcodes.SWAP);
            super.visitMethodInsn(opcode, owner, name, "(Ljava/lang/String;" + type.substring(1), onInterface);
        } else {
            super.visitMethodInsn(opcode, owner, name, type, onInterface);
        }
    }
}
