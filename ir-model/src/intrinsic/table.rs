//! The table of intrinsics. To add one, add its name to a row, or a row.

use super::Slot::{self, *};

const FLAG: Slot = Literal(1);

/// Names, and the forms that they share; see [`Intrinsic`](super::Intrinsic).
#[rustfmt::skip]
pub const SIGNATURES: &[(&str, &[&[Slot]])] = &[
    // Integers.
    ("ctpop bswap bitreverse", &[&[Same(1), Ints]]),
    ("abs", &[&[Same(1), Ints, FLAG]]),
    ("ctlz cttz", &[&[Same(1), Ints, FLAG], &[Same(1), Ints]]),
    ("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat clmul pdep pext expect",
        &[&[Same(1), Ints, Same(1)]]),
    ("fshl fshr", &[&[Same(1), Ints, Same(1), Same(1)]]),
    ("scmp ucmp", &[&[IntsLike(1), Ints, Same(1)]]),
    ("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow
      smul.with.overflow umul.with.overflow", &[&[Pair(&Same(1), &BitsLike(1)), Ints, Same(1)]]),
    ("smul.fix umul.fix sdiv.fix udiv.fix smul.fix.sat umul.fix.sat sdiv.fix.sat udiv.fix.sat",
        &[&[Same(1), Ints, Same(1), Literal(32)]]),

    // Floats.
    ("sqrt fabs floor ceil trunc rint nearbyint round roundeven canonicalize arithmetic.fence
      sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10", &[&[Same(1), Floats]]),
    ("pow atan2 copysign minnum maxnum minimum maximum minimumnum maximumnum", &[&[Same(1), Floats, Same(1)]]),
    ("fma fmuladd", &[&[Same(1), Floats, Same(1), Same(1)]]),
    ("powi", &[&[Same(1), Floats, AnyInt]]),
    ("ldexp", &[&[Same(1), Floats, IntsLike(1)]]),
    ("frexp", &[&[Pair(&Same(1), &IntsLike(1)), Floats]]),
    ("sincos sincospi modf", &[&[Pair(&Same(1), &Same(1)), Floats]]),
    ("lround llround lrint llrint fptosi.sat fptoui.sat", &[&[IntsLike(1), Floats]]),
    ("is.fpclass", &[&[BitsLike(1), Floats, Literal(32)]]),
    ("convert.from.arbitrary.fp", &[&[FloatsLike(1), Ints, Metadata]]),
    ("convert.to.arbitrary.fp", &[&[IntsLike(1), Floats, Metadata, Metadata, FLAG]]),
    ("fptrunc.round", &[&[FloatsLike(1), Floats, Metadata]]),

    // Vectors.
    ("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor
      vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin", &[&[Element(1), IntVector]]),
    ("vector.reduce.fmax vector.reduce.fmin vector.reduce.fmaximum vector.reduce.fminimum",
        &[&[Element(1), FloatVector]]),
    ("vector.reduce.fadd vector.reduce.fmul", &[&[Element(2), Element(2), FloatVector]]),
    ("vector.reverse", &[&[Same(1), Vector]]),
    ("vector.extract", &[&[Vector, Vector, Literal(64)]]),
    ("vector.insert", &[&[Same(1), Vector, Vector, Literal(64)]]),
    ("stepvector", &[&[IntVector]]),
    ("vscale", &[&[AnyInt]]),
    ("get.active.lane.mask", &[&[BitVector, AnyInt, Same(1)]]),
    ("experimental.get.vector.length", &[&[Int(32), AnyInt, Literal(32), FLAG]]),
    ("masked.load", &[&[Vector, Pointer, BitsLike(0), Same(0)], &[Vector, Pointer, Literal(32), BitsLike(0), Same(0)]]),
    ("masked.store", &[&[Void, Vector, Pointer, BitsLike(1)], &[Void, Vector, Pointer, Literal(32), BitsLike(1)]]),
    ("masked.gather", &[
        &[Vector, PointersLike(0), BitsLike(0), Same(0)],
        &[Vector, PointersLike(0), Literal(32), BitsLike(0), Same(0)],
    ]),
    ("masked.scatter", &[
        &[Void, Vector, PointersLike(1), BitsLike(1)],
        &[Void, Vector, PointersLike(1), Literal(32), BitsLike(1)],
    ]),
    ("masked.expandload", &[&[Vector, Pointer, BitsLike(0), Same(0)]]),
    ("masked.compressstore", &[&[Void, Vector, Pointer, BitsLike(1)]]),
    ("masked.sdiv masked.udiv masked.srem masked.urem", &[&[Same(1), IntVector, Same(1), BitsLike(1)]]),
    ("vp.add vp.sub vp.mul vp.sdiv vp.udiv vp.srem vp.urem vp.shl vp.lshr vp.ashr vp.and vp.or vp.xor",
        &[&[Same(1), IntVector, Same(1), BitsLike(1), Int(32)]]),
    ("vp.fadd vp.fsub vp.fmul vp.fdiv vp.frem", &[&[Same(1), FloatVector, Same(1), BitsLike(1), Int(32)]]),
    ("vp.trunc vp.zext vp.sext", &[&[IntsLike(1), IntVector, BitsLike(1), Int(32)]]),
    ("vp.fptosi vp.fptoui", &[&[IntsLike(1), FloatVector, BitsLike(1), Int(32)]]),

    // Memory.
    ("memcpy memmove", &[&[Void, Pointer, Pointer, AnyInt, FLAG], &[Void, Pointer, Pointer, AnyInt, Int(32), FLAG]]),
    ("memset", &[&[Void, Pointer, Int(8), AnyInt, FLAG], &[Void, Pointer, Int(8), AnyInt, Int(32), FLAG]]),
    ("memcpy.inline", &[&[Void, Pointer, Pointer, AnyInt, FLAG]]),
    ("memset.inline", &[&[Void, Pointer, Int(8), AnyInt, FLAG]]),
    ("memcpy.element.unordered.atomic memmove.element.unordered.atomic",
        &[&[Void, Pointer, Pointer, AnyInt, Literal(32)]]),
    ("memset.element.unordered.atomic", &[&[Void, Pointer, Int(8), AnyInt, Literal(32)]]),
    ("experimental.memset.pattern", &[&[Void, Pointer, Any, AnyInt, FLAG]]),
    ("lifetime.start lifetime.end", &[&[Void, Pointer], &[Void, Int(64), Pointer]]),
    ("invariant.start", &[&[Pointer, Literal(64), Pointer]]),
    ("invariant.end", &[&[Void, Pointer, Literal(64), Pointer]]),
    ("launder.invariant.group strip.invariant.group threadlocal.address", &[&[Same(1), Pointer]]),
    ("ptrmask", &[&[Same(1), Pointers, IntsLike(1)]]),
    ("prefetch", &[&[Void, Pointer, Literal(32), Literal(32), Literal(32)]]),
    ("objectsize", &[&[AnyInt, Pointer, FLAG, FLAG, FLAG], &[AnyInt, Pointer, FLAG, FLAG], &[AnyInt, Pointer, FLAG]]),

    // The stack.
    ("va_start va_end stackrestore", &[&[Void, Pointer]]),
    ("va_copy", &[&[Void, Pointer, Same(1)]]),
    ("stacksave stackaddress addressofreturnaddress sponentry thread.pointer", &[&[Pointer]]),
    ("returnaddress frameaddress", &[&[Pointer, Literal(32)]]),
    ("eh.typeid.for", &[&[Int(32), Pointer]]),

    // Garbage collection.
    ("gcroot", &[&[Void, Pointer, Pointer]]),
    ("gcread", &[&[Pointer, Pointer, Pointer]]),
    ("gcwrite", &[&[Void, Pointer, Pointer, Pointer]]),

    // Hints and traps.
    ("assume cond.loop", &[&[Void, Int(1)]]),
    ("expect.with.probability", &[&[Same(1), Ints, Same(1), DoubleLiteral]]),
    ("is.constant", &[&[Int(1), Any]]),
    ("experimental.noalias.scope.decl", &[&[Void, Metadata]]),
    ("trap debugtrap looptrap donothing sideeffect", &[&[Void]]),
    ("ubsantrap", &[&[Void, Literal(8)]]),
    ("readcyclecounter readsteadycounter", &[&[Int(64)]]),
];

/// The names that LLVM rewrites as it reads a module, and the forms in which it can.
#[rustfmt::skip]
pub const FORMER: &[(&str, &[&[Slot]])] = &[
    ("invariant.group.barrier", &[&[Same(1), Pointer]]),
    ("stackprotectorcheck", &[&[Void, Pointer]]),
    ("flt.rounds", &[&[Int(32)]]),
    ("experimental.vector.reduce.add experimental.vector.reduce.mul experimental.vector.reduce.and
      experimental.vector.reduce.or experimental.vector.reduce.xor experimental.vector.reduce.smax
      experimental.vector.reduce.smin experimental.vector.reduce.umax experimental.vector.reduce.umin", &[&[Element(1), IntVector]]),
    ("experimental.vector.reduce.fmax experimental.vector.reduce.fmin", &[&[Element(1), FloatVector]]),
    ("experimental.vector.reduce.v2.fadd experimental.vector.reduce.v2.fmul", &[&[Element(2), Element(2), FloatVector]]),
    ("experimental.vector.reverse", &[&[Same(1), Vector]]),
    ("experimental.vector.extract", &[&[Vector, Vector, Literal(64)]]),
    ("experimental.vector.insert", &[&[Same(1), Vector, Vector, Literal(64)]]),
    ("experimental.vector.interleave2", &[&[Vector, Vector, Same(1)]]),
    ("experimental.vector.deinterleave2", &[&[Pair(&Vector, &Vector), Vector]]),
    ("experimental.vector.partial.reduce.add", &[&[Same(1), IntVector, IntVector]]),
    ("experimental.stepvector", &[&[IntVector]]),
    ("vector.splice experimental.vector.splice", &[&[Same(1), Vector, Same(1), Literal(32)]]),
    ("convert.from.fp16", &[&[Floats, Int(16)]]),
    ("convert.to.fp16", &[&[Int(16), Floats]]),
    // The x86 operations that became ordinary ones.
    ("x86.bmi.pdep.32 x86.bmi.pext.32", &[&[Int(32), Int(32), Int(32)]]),
    ("x86.bmi.pdep.64 x86.bmi.pext.64", &[&[Int(64), Int(64), Int(64)]]),
    ("x86.sse2.pmaxs.w x86.sse2.pmaxu.b x86.sse41.pmaxsb x86.sse41.pmaxsd x86.sse41.pmaxuw x86.sse41.pmaxud
      x86.sse2.pmins.w x86.sse2.pminu.b x86.sse41.pminsb x86.sse41.pminsd x86.sse41.pminuw x86.sse41.pminud
      x86.avx2.pmaxs.b x86.avx2.pmaxs.w x86.avx2.pmaxs.d x86.avx2.pmaxu.b x86.avx2.pmaxu.w x86.avx2.pmaxu.d
      x86.avx2.pmins.b x86.avx2.pmins.w x86.avx2.pmins.d x86.avx2.pminu.b x86.avx2.pminu.w x86.avx2.pminu.d
      x86.sse2.padds.b x86.sse2.padds.w x86.sse2.paddus.b x86.sse2.paddus.w
      x86.sse2.psubs.b x86.sse2.psubs.w x86.sse2.psubus.b x86.sse2.psubus.w
      x86.avx2.padds.b x86.avx2.padds.w x86.avx2.paddus.b x86.avx2.paddus.w
      x86.avx2.psubs.b x86.avx2.psubs.w x86.avx2.psubus.b x86.avx2.psubus.w", &[&[Same(1), IntVector, Same(1)]]),
    ("x86.ssse3.pabs.b.128 x86.ssse3.pabs.w.128 x86.ssse3.pabs.d.128 x86.avx2.pabs.b x86.avx2.pabs.w x86.avx2.pabs.d",
        &[&[Same(1), IntVector]]),
    ("x86.sse.sqrt.ps x86.sse2.sqrt.pd x86.avx.sqrt.ps.256 x86.avx.sqrt.pd.256 x86.sse.sqrt.ss x86.sse2.sqrt.sd",
        &[&[Same(1), FloatVector]]),
    ("x86.fma.vfmadd.ps x86.fma.vfmadd.pd x86.fma.vfmadd.ps.256 x86.fma.vfmadd.pd.256",
        &[&[Same(1), FloatVector, Same(1), Same(1)]]),
];

/// All other intrinsics, former ones included. A word that ends with a dot is a whole namespace.
pub const LEFT_TO_LLVM: &str = "
    aarch64. amdgcn. arm. avr. bpf. dx. hexagon. loongarch. mips. nvvm. ppc. r600. riscv. s390. spv. ve. wasm. x86. xcore.
    adjust.trampoline alloc. allow. annotation asan. call.preallocated. callbr. clear_cache codeview.
    coro. dbg. eh. experimental. fake.use get. hwasan. icall. init.trampoline instrprof. instrprof_increment
    load.relative localaddress localescape localrecover loop. matrix. objc. pcmarker
    preserve. protected. pseudoprobe ptr.annotation ptrauth. public. read_register read_volatile_register reloc.
    reset. seh. set. ssa.copy stackguard stackprotector start.loop. structured. swift. test. type. var.annotation
    vector.deinterleave2 vector.deinterleave3 vector.deinterleave4 vector.deinterleave5 vector.deinterleave6
    vector.deinterleave7 vector.deinterleave8 vector.interleave2 vector.interleave3 vector.interleave4
    vector.interleave5 vector.interleave6 vector.interleave7 vector.interleave8
    vector.partial. vector.splice.left vector.splice.right vp. write_register write_volatile_register xray.";
