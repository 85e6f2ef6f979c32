package org.scmptcp.runtime.weaver;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.scmptcp.runtime.weaver.hook.RoleStatus;

/** Puts {@code RoleStatus.defuse(buffer.nioBuffer())} before each {@code reader.readFrom(buffer)}. */
final class RoleStatusFilter extends MethodVisitor {
    private static final String NIO_BUFFER = "Ljava/nio/ByteBuffer;";

    RoleStatusFilter(MethodVisitor next) {
        super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        if (name.equals("readFrom")) {
            super.visitInsn(Opcodes.DUP);
            super.visitMethodInsn(Opcodes.INVOKEVIRTUAL, "io/netty/buffer/ByteBuf", "nioBuffer", "()" + NIO_BUFFER,
                    false);
            super.visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(RoleStatus.class), "defuse",
                    "(" + NIO_BUFFER + ")V", false);
        } else if (name.equals("getLogger")) {
            // This is the class's initialiser, which one thread runs. If several switches' threads were the first to
            // need the dynamic import, one could fail, and the JVM would keep that failure for good.
            super.visitLdcInsn(Type.getType(RoleStatus.class));
            super.visitInsn(Opcodes.POP);
        }
        super.visitMethodInsn(opcode, owner, name, type, onInterface);
    }
}
