"""The processor's floating-point mode, as LLVM code.

Another library may make a thread flush denormal numbers to zero, which would change rigsim's bits.
So the standard mode is set around every call into the kernels, and the caller's is put back.
"""

SWAP, CALL = "rigsim.swap_float_mode", "rigsim.call_in_standard_mode"
RAISED = -(2**63)
"""What CALL returns in place of the result if the entry raised an exception."""

_X86 = """
declare void @llvm.x86.sse.stmxcsr(ptr)
declare void @llvm.x86.sse.ldmxcsr(ptr)
define i64 @SWAP(i64 %mode) noinline {
  %cell = alloca i32
  call void @llvm.x86.sse.stmxcsr(ptr %cell)
  %before = load i32, ptr %cell
  %narrow = trunc i64 %mode to i32
  %wanted = xor i32 %narrow, 8064  ; the standard mode masks every exception
  store i32 %wanted, ptr %cell
  call void @llvm.x86.sse.ldmxcsr(ptr %cell)
  %changes = xor i32 %before, 8064
  %wide = zext i32 %changes to i64
  ret i64 %wide
}"""
_ARM = """
declare i64 @llvm.aarch64.get.fpcr()
declare void @llvm.aarch64.set.fpcr(i64)
define i64 @SWAP(i64 %mode) noinline {
  %before = call i64 @llvm.aarch64.get.fpcr()
  call void @llvm.aarch64.set.fpcr(i64 %mode)
  ret i64 %before
}"""
_OTHER = "define i64 @SWAP(i64 %mode) { ret i64 0 }"
_CALL = """
define i64 @CALL(ptr %entry, ptr %arrays, i64 %first, i64 %second) {
  %result = alloca i64
  %error = alloca ptr
  %before = call i64 @SWAP(i64 0)
  %status = call i32 %entry(ptr %result, ptr %error, ptr %arrays, i64 %first, i64 %second)
  call i64 @SWAP(i64 %before)
  %value = load i64, ptr %result
  %raised = icmp ne i32 %status, 0
  %answer = select i1 %raised, i64 RAISED, i64 %value
  ret i64 %answer
}"""


def assembly(triple: str) -> str:
    """Return a module with two functions.

    SWAP sets a mode, of which 0 is the standard, and returns the one before. CALL calls an entry by Numba's
    convention, in which a status comes back, and the result and any exception go by pointer.
    """
    swap = _X86 if triple.startswith("x86_64") else _ARM if triple.startswith(("aarch64", "arm64")) else _OTHER
    text = f'target triple = "{triple}"\n{swap}{_CALL}'.replace("RAISED", str(RAISED))
    return text.replace("@SWAP", f'@"{SWAP}"').replace("@CALL", f'@"{CALL}"')
