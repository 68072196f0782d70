; What LLVM 23 added. Only that version can read this file, so only there is it compared.
@rounded = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 0.1, bfloat 0.1, float 0.1, double 0.1, x86_fp80 0.1, fp128 0.1, ppc_fp128 0.1 }
@rounded_once = global float 1.00000005960464477539062500001
@subnormal = global { half, float, fp128 } { half 6.0e-8, float -1.0e-45, fp128 1.0e-4960 }
@bits = global { half, bfloat, float, double, x86_fp80 } { half f0x3C01, bfloat f0x3F81, float f0x3e99a000, double f0x3FF0000000000001, x86_fp80 f0x3FFF8000000000000001 }
@wide_bits = global { fp128, ppc_fp128 } { fp128 f0x3FFF0000000000000000000000000001, ppc_fp128 f0x3C900000000000003FF0000000000000 }
@hexadecimal = global { float, float, double, x86_fp80 } { float 0x1.fp13, float -0x1.00000001P-3, double +0x1.p+2, x86_fp80 0x1.0000000000000002p0 }
@infinite = global { half, float, double, x86_fp80, ppc_fp128 } { half +inf, float -inf, double +inf, x86_fp80 -inf, ppc_fp128 +inf }
@quiet = global { bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { bfloat +qnan, float -qnan, double -qnan, x86_fp80 +qnan, fp128 +qnan, ppc_fp128 +qnan }
@payloads = global { half, float, double, x86_fp80, fp128 } { half +nan(0x1), float -snan(0x0), double +snan(0xABC), x86_fp80 +snan(0x1), fp128 -nan(0x123456789ABCDEF012) }

@byte = global b8 -1
@wide_byte = global b128 18446744073709551617
@bytes = global [2 x b8] c"hi"
@lanes = global { <2 x b16>, <4 x b8>, b7 } { <2 x b16> <b16 1, b16 2>, <4 x b8> splat (b8 3), b7 zeroinitializer }
@address = global b64 bitcast (ptr @byte to b64)

define b64 @move(ptr %p, b8 zeroext %small, <2 x b64> %v, { b64 } %s, i1 %c) {
entry:
  %slot = alloca b64
  %a = load b64, ptr %p
  store atomic b64 %a, ptr %slot seq_cst, align 8
  %pointer = bitcast b64 %a to ptr
  %back = bitcast ptr %pointer to b64
  %number = bitcast b64 %back to double
  %constant = bitcast i64 1 to b64
  %lane = extractelement <2 x b64> %v, i32 0
  %w = insertelement <2 x b64> %v, b64 %lane, i32 1
  %field = extractvalue { b64 } %s, 0
  %t = insertvalue { b64 } %s, b64 %field, 0
  %next = va_arg ptr %p, b64
  %chosen = select i1 %c, b64 %next, b64 7
  %frozen = freeze b64 %chosen
  %called = call b64 @move(ptr %p, b8 zeroext 1, <2 x b64> %w, { b64 } %t, i1 false)
  br label %done
done:
  %r = phi b64 [ %called, %entry ]
  ret b64 %r
}

define void @operations(ptr %p, i32 %n) {
  %a = sitofp fast i32 %n to float
  %b = uitofp nnan nneg i32 %n to float
  %c = atomicrmw fmaximumnum ptr %p, float %a seq_cst
  %d = atomicrmw volatile fminimumnum ptr %p, float %b syncscope("singlethread") acquire, align 8
  %e = atomicrmw add ptr %p, <2 x i32> splat (i32 1) release
  %f = atomicrmw elementwise fadd ptr %p, <2 x float> zeroinitializer monotonic
  ret void
}

declare void @dead(ptr dead_on_return, ptr dead_on_return(8)) flatten noipa nooutline
declare void @memory() memory(read, target_mem: none)
declare void @flushes() denormal_fpenv(preservesign)
declare void @flushes_floats() denormal_fpenv(float: positivezero|dynamic)
declare void @flushes_doubles() denormal_fpenv(preservesign|ieee, float: ieee)
