//! The table of intrinsics. To add one, add its name to a row, or add a row.

use super::Caller::*;
use super::Lanes::*;
use super::Property::{self, *};
use super::Slot::{self, *};

const FLAG: Slot = Literal(1);

/// Names, and the properties and forms that they share; see [`Intrinsic`](super::Intrinsic).
type Row = (&'static str, &'static [Property], Forms);
type Forms = &'static [&'static [Slot]];

#[rustfmt::skip]
pub const SIGNATURES: &[Row] = &[
    // Integers.
    ("ctpop bswap bitreverse", &[Total, Common], &[&[Same(1), Ints]]),
    ("abs", &[Common, PoisonFlag], &[&[Same(1), Ints, FLAG]]),
    ("ctlz cttz", &[Common, PoisonFlag], &[&[Same(1), Ints, FLAG], &[Same(1), Ints]]),
    ("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat expect", &[Total, Common], &[&[Same(1), Ints, Same(1)]]),
    ("sshl.sat ushl.sat clmul", &[], &[&[Same(1), Ints, Same(1)]]),
    ("pdep pext", &[TotalOnWords], &[&[Same(1), Ints, Same(1)]]),
    ("fshl fshr", &[Total, Common, UpTo128Bits], &[&[Same(1), Ints, Same(1), Same(1)]]),
    ("scmp ucmp", &[Total], &[&[IntsLike(1), Ints, Same(1)]]),
    ("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow
      umul.with.overflow", &[Total, Common], &[&[Pair(&Same(1), &BitsLike(1)), Ints, Same(1)]]),
    ("smul.fix sdiv.fix smul.fix.sat sdiv.fix.sat", &[SignedScale], &[&[Same(1), Ints, Same(1), Literal(32)]]),
    ("umul.fix udiv.fix umul.fix.sat udiv.fix.sat", &[UnsignedScale], &[&[Same(1), Ints, Same(1), Literal(32)]]),

    // Floats.
    ("sqrt fabs floor ceil trunc round sin cos exp log", &[Total, Common], &[&[Same(1), Floats]]),
    ("rint nearbyint roundeven tan asin acos atan sinh cosh tanh exp2 exp10 log2 log10",
        &[Total], &[&[Same(1), Floats]]),
    ("canonicalize arithmetic.fence", &[], &[&[Same(1), Floats]]),
    ("pow copysign minnum maxnum", &[Total, Common], &[&[Same(1), Floats, Same(1)]]),
    ("atan2 minimum maximum minimumnum maximumnum", &[Total], &[&[Same(1), Floats, Same(1)]]),
    ("fma fmuladd", &[Total, Common], &[&[Same(1), Floats, Same(1), Same(1)]]),
    ("powi", &[IntExponent], &[&[Same(1), Floats, AnyInt]]),
    ("ldexp", &[IntExponent], &[&[Same(1), Floats, IntsLike(1)]]),
    ("frexp", &[TotalOnWords, Frozen], &[&[Pair(&Same(1), &IntsLike(1)), Floats]]),
    ("sincos modf", &[TotalOnWords], &[&[Pair(&Same(1), &Same(1)), Floats]]),
    ("sincospi", &[], &[&[Pair(&Same(1), &Same(1)), Floats]]),
    ("lround lrint", &[TotalOnWords, Frozen], &[&[IntsLike(1), Floats]]),
    ("llround llrint", &[TotalOnWords, LongLongResult, Frozen], &[&[IntsLike(1), Floats]]),
    ("fptosi.sat fptoui.sat", &[Total, Common, UpTo128Bits], &[&[IntsLike(1), Floats]]),
    ("is.fpclass", &[Total, Within(1, 0, 1023)], &[&[BitsLike(1), Floats, Literal(32)]]),
    ("convert.from.arbitrary.fp", &[], &[&[FloatsLike(1), Ints, Metadata]]),
    ("convert.to.arbitrary.fp", &[], &[&[IntsLike(1), Floats, Metadata, Metadata, FLAG]]),
    ("fptrunc.round", &[], &[&[FloatsLike(1), Floats, Metadata]]),

    // Vectors.
    ("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.smax
      vector.reduce.smin vector.reduce.umax vector.reduce.umin", &[Total, Common], &[&[Element(1), IntVector]]),
    ("vector.reduce.fmax vector.reduce.fmin", &[Total, Common], &[&[Element(1), FloatVector]]),
    ("vector.reduce.fmaximum vector.reduce.fminimum", &[Total], &[&[Element(1), FloatVector]]),
    ("vector.reduce.fadd vector.reduce.fmul", &[Total, Common], &[&[Element(2), Element(2), FloatVector]]),
    ("vector.reverse", &[Total, MovesLanes], &[&[Same(1), Vector]]),
    ("experimental.vector.extract.last.active", &[Total, MovesLanes, PicksLastActive],
        &[&[Element(1), Vector, BitsLike(1), Element(1)]]),
    ("vector.extract", &[], &[&[Vector, Vector, Literal(64)]]),
    ("vector.insert", &[], &[&[Same(1), Vector, Vector, Literal(64)]]),
    ("stepvector", &[Frozen], &[&[IntVector]]),
    ("vscale", &[], &[&[AnyInt]]),
    ("get.active.lane.mask", &[Frozen], &[&[BitVector, AnyInt, Same(1)]]),
    ("experimental.get.vector.length", &[Within(1, 1, i32::MAX)], &[&[Int(32), AnyInt, Literal(32), FLAG]]),
    ("masked.load", &[Masked(Consecutive)],
        &[&[Vector, Pointer, BitsLike(0), Same(0)], &[Vector, Pointer, Literal(32), BitsLike(0), Same(0)]]),
    ("masked.store", &[Masked(Consecutive)],
        &[&[Void, Vector, Pointer, BitsLike(1)], &[Void, Vector, Pointer, Literal(32), BitsLike(1)]]),
    ("masked.gather", &[Masked(Scattered)], &[
        &[Vector, PointersLike(0), BitsLike(0), Same(0)],
        &[Vector, PointersLike(0), Literal(32), BitsLike(0), Same(0)],
    ]),
    ("masked.scatter", &[Masked(Scattered)], &[
        &[Void, Vector, PointersLike(1), BitsLike(1)],
        &[Void, Vector, PointersLike(1), Literal(32), BitsLike(1)],
    ]),
    ("masked.expandload", &[Masked(Compressed)], &[&[Vector, Pointer, BitsLike(0), Same(0)]]),
    ("masked.compressstore", &[Masked(Compressed)], &[&[Void, Vector, Pointer, BitsLike(1)]]),
    ("masked.sdiv masked.udiv masked.srem masked.urem", &[], &[&[Same(1), IntVector, Same(1), BitsLike(1)]]),
    ("vp.add vp.sub vp.mul vp.sdiv vp.udiv vp.srem vp.urem vp.shl vp.lshr vp.ashr vp.and vp.or vp.xor",
        &[], &[&[Same(1), IntVector, Same(1), BitsLike(1), Int(32)]]),
    ("vp.fadd vp.fsub vp.fmul vp.fdiv vp.frem", &[], &[&[Same(1), FloatVector, Same(1), BitsLike(1), Int(32)]]),
    ("vp.trunc vp.zext vp.sext", &[], &[&[IntsLike(1), IntVector, BitsLike(1), Int(32)]]),
    ("vp.fptosi vp.fptoui", &[], &[&[IntsLike(1), FloatVector, BitsLike(1), Int(32)]]),

    // Memory.
    ("memcpy memmove", &[Common, CopiesMemory],
        &[&[Void, Pointer, Pointer, AnyInt, FLAG], &[Void, Pointer, Pointer, AnyInt, Int(32), FLAG]]),
    ("memset", &[Common, FillsMemory],
        &[&[Void, Pointer, Int(8), AnyInt, FLAG], &[Void, Pointer, Int(8), AnyInt, Int(32), FLAG]]),
    ("memcpy.inline", &[ExpandedInline], &[&[Void, Pointer, Pointer, AnyInt, FLAG]]),
    ("memset.inline", &[ExpandedInline], &[&[Void, Pointer, Int(8), AnyInt, FLAG]]),
    ("memcpy.element.unordered.atomic memmove.element.unordered.atomic",
        &[], &[&[Void, Pointer, Pointer, AnyInt, Literal(32)]]),
    ("memset.element.unordered.atomic", &[], &[&[Void, Pointer, Int(8), AnyInt, Literal(32)]]),
    ("experimental.memset.pattern", &[], &[&[Void, Pointer, Any, AnyInt, FLAG]]),
    ("lifetime.start lifetime.end", &[Common, MarksLifetime], &[&[Void, Pointer], &[Void, Int(64), Pointer]]),
    ("invariant.start", &[], &[&[Pointer, Literal(64), Pointer]]),
    ("invariant.end", &[], &[&[Void, Pointer, Literal(64), Pointer]]),
    ("launder.invariant.group strip.invariant.group threadlocal.address", &[], &[&[Same(1), Pointer]]),
    ("load.relative", &[], &[&[Pointer, Pointer, AnyInt]]),
    ("ptrmask", &[], &[&[Same(1), Pointers, IntsLike(1)]]),
    ("prefetch",
        &[Within(1, 0, 1), Within(2, 0, 3), Within(3, 0, 1)], &[&[Void, Pointer, Literal(32), Literal(32), Literal(32)]]),
    ("objectsize",
        &[], &[&[AnyInt, Pointer, FLAG, FLAG, FLAG], &[AnyInt, Pointer, FLAG, FLAG], &[AnyInt, Pointer, FLAG]]),

    // The stack.
    ("va_start va_end stackrestore", &[], &[&[Void, Pointer]]),
    ("va_copy", &[], &[&[Void, Pointer, Same(1)]]),
    ("stacksave stackaddress addressofreturnaddress sponentry thread.pointer", &[], &[&[Pointer]]),
    ("returnaddress frameaddress", &[], &[&[Pointer, Literal(32)]]),
    ("eh.typeid.for", &[], &[&[Int(32), Pointer]]),

    // Garbage collection.
    ("gcroot", &[], &[&[Void, Pointer, Pointer]]),
    ("gcread", &[], &[&[Pointer, Pointer, Pointer]]),
    ("gcwrite", &[], &[&[Void, Pointer, Pointer, Pointer]]),

    // Hints and traps.
    ("assume", &[Common], &[&[Void, Int(1)]]),
    ("cond.loop", &[], &[&[Void, Int(1)]]),
    ("expect.with.probability", &[Common], &[&[Same(1), Ints, Same(1), DoubleLiteral]]),
    ("is.constant", &[], &[&[Int(1), Any]]),
    ("experimental.noalias.scope.decl", &[Total, Common], &[&[Void, Metadata]]),
    ("trap", &[Common, Traps], &[&[Void]]),
    ("debugtrap looptrap sideeffect", &[], &[&[Void]]),
    ("donothing", &[Total], &[&[Void]]),
    ("ubsantrap", &[Traps], &[&[Void, Literal(8)]]),
    ("readcyclecounter readsteadycounter", &[], &[&[Int(64)]]),

    // Names that LLVM rewrites as it reads a module, with the forms in which it can.
    ("invariant.group.barrier", &[Former], &[&[Same(1), Pointer]]),
    ("stackprotectorcheck", &[Former], &[&[Void, Pointer]]),
    ("flt.rounds", &[Former], &[&[Int(32)]]),
    ("experimental.vector.reduce.add experimental.vector.reduce.mul experimental.vector.reduce.and
      experimental.vector.reduce.or experimental.vector.reduce.xor experimental.vector.reduce.smax
      experimental.vector.reduce.smin experimental.vector.reduce.umax experimental.vector.reduce.umin",
        &[Former], &[&[Element(1), IntVector]]),
    ("experimental.vector.reduce.fmax experimental.vector.reduce.fmin", &[Former], &[&[Element(1), FloatVector]]),
    ("experimental.vector.reduce.v2.fadd experimental.vector.reduce.v2.fmul",
        &[Former], &[&[Element(2), Element(2), FloatVector]]),
    ("experimental.vector.reverse", &[Former], &[&[Same(1), Vector]]),
    ("experimental.vector.extract", &[Former], &[&[Vector, Vector, Literal(64)]]),
    ("experimental.vector.insert", &[Former], &[&[Same(1), Vector, Vector, Literal(64)]]),
    ("experimental.vector.interleave2", &[Former], &[&[Vector, Vector, Same(1)]]),
    ("experimental.vector.deinterleave2", &[Former], &[&[Pair(&Vector, &Vector), Vector]]),
    ("experimental.vector.partial.reduce.add", &[Former], &[&[Same(1), IntVector, IntVector]]),
    ("experimental.stepvector", &[Former], &[&[IntVector]]),
    ("vector.splice experimental.vector.splice", &[Former], &[&[Same(1), Vector, Same(1), Literal(32)]]),
    ("convert.from.fp16", &[Former], &[&[Floats, Int(16)]]),
    ("convert.to.fp16", &[Former], &[&[Int(16), Floats]]),
    // The x86 operations that became ordinary ones.
    ("x86.bmi.pdep.32 x86.bmi.pext.32", &[Former], &[&[Int(32), Int(32), Int(32)]]),
    ("x86.bmi.pdep.64 x86.bmi.pext.64", &[Former], &[&[Int(64), Int(64), Int(64)]]),
    ("x86.sse2.pmaxs.w x86.sse2.pmaxu.b x86.sse41.pmaxsb x86.sse41.pmaxsd x86.sse41.pmaxuw x86.sse41.pmaxud
      x86.sse2.pmins.w x86.sse2.pminu.b x86.sse41.pminsb x86.sse41.pminsd x86.sse41.pminuw x86.sse41.pminud
      x86.avx2.pmaxs.b x86.avx2.pmaxs.w x86.avx2.pmaxs.d x86.avx2.pmaxu.b x86.avx2.pmaxu.w x86.avx2.pmaxu.d
      x86.avx2.pmins.b x86.avx2.pmins.w x86.avx2.pmins.d x86.avx2.pminu.b x86.avx2.pminu.w x86.avx2.pminu.d
      x86.sse2.padds.b x86.sse2.padds.w x86.sse2.paddus.b x86.sse2.paddus.w x86.sse2.psubs.b x86.sse2.psubs.w
      x86.sse2.psubus.b x86.sse2.psubus.w x86.avx2.padds.b x86.avx2.padds.w x86.avx2.paddus.b x86.avx2.paddus.w
      x86.avx2.psubs.b x86.avx2.psubs.w x86.avx2.psubus.b x86.avx2.psubus.w",
        &[Former], &[&[Same(1), IntVector, Same(1)]]),
    ("x86.ssse3.pabs.b.128 x86.ssse3.pabs.w.128 x86.ssse3.pabs.d.128 x86.avx2.pabs.b x86.avx2.pabs.w
      x86.avx2.pabs.d", &[Former], &[&[Same(1), IntVector]]),
    ("x86.sse.sqrt.ps x86.sse2.sqrt.pd x86.avx.sqrt.ps.256 x86.avx.sqrt.pd.256 x86.sse.sqrt.ss x86.sse2.sqrt.sd",
        &[Former], &[&[Same(1), FloatVector]]),
    ("x86.fma.vfmadd.ps x86.fma.vfmadd.pd x86.fma.vfmadd.ps.256 x86.fma.vfmadd.pd.256",
        &[Former], &[&[Same(1), FloatVector, Same(1), Same(1)]]),
];

/// Facts about all intrinsics whose names start alike, whether or not their signatures are known.
#[rustfmt::skip]
pub const FAMILIES: &[(&str, &[Property])] = &[
    ("aarch64.", &[Unchecked, UpgradedBlindly, EffectsFromLlvm, Targets(&["aarch64", "arm64"])]),
    ("amdgcn.", &[Unchecked, UpgradedBlindly, Targets(&["amdgcn"])]),
    ("arm.", &[Unchecked, UpgradedBlindly, Targets(&["arm", "thumb"])]),
    ("bpf.", &[Unchecked, Targets(&["bpf"])]),
    ("dx.", &[Unchecked, Targets(&["dxil"])]),
    ("hexagon.", &[Unchecked, Targets(&["hexagon"])]),
    ("loongarch.", &[Unchecked, Targets(&["loongarch"])]),
    ("mips.", &[Unchecked, Targets(&["mips"])]),
    ("nvvm.", &[Unchecked, UpgradedBlindly, Targets(&["nvptx"])]),
    ("ppc.", &[Unchecked, Targets(&["ppc"])]),
    ("r600.", &[Unchecked, Targets(&["r600", "amdgcn"])]),
    ("riscv.", &[Unchecked, UpgradedBlindly, Targets(&["riscv"])]),
    ("s390.", &[Unchecked, Targets(&["systemz"])]),
    ("spv.", &[Unchecked, Targets(&["spirv"])]),
    ("ve.", &[Unchecked, Targets(&["ve"])]),
    ("wasm.", &[Unchecked, UpgradedBlindly, Targets(&["wasm"])]),
    ("x86.", &[Unchecked, UpgradedBlindly, EffectsFromLlvm, HasMmx, Targets(&["x86"])]),
    ("xcore.", &[Unchecked, Targets(&["xcore"])]),
    ("convert.from.fp16 convert.to.fp16 ctlz. cttz. dbg. experimental.stepvector experimental.vector. flt.rounds
      invariant.group.barrier lifetime. masked. objectsize. stackprotectorcheck vector.splice", &[UpgradedBlindly]),
    ("icall.branch.funnel instrprof public.type.test type.checked.load type.test x86.seh. xray.
      eh.sjlj.setup.dispatch", &[Unlowered]),
    // Naming these keeps their wrappers `unsafe fn`s that run, where hardening would refuse safe ones.
    ("x86.encodekey x86.rdpmc x86.rdpru x86.rdssp x86.tcvtrow x86.tilemovrow x86.tpause x86.umwait
      x86.urdmsr x86.xgetbv aarch64.gcs aarch64.sme. aarch64.space", &[UsesCpuState]),
    ("eh.exceptioncode eh.exceptionpointer eh.recoverfp seh.", &[WindowsOnly]),
    ("coro. experimental.gc.", &[PortableTokens]),
    ("coro.destroy coro.done coro.noop coro.prepare.retcon coro.promise coro.resume", &[Coroutine(Anyone)]),
    ("coro.align coro.alloc coro.begin coro.end coro.free coro.size", &[Coroutine(AnyCoroutine), BeforeCoroutineBegins]),
    ("coro.frame coro.is_in_ramp", &[Coroutine(AnyCoroutine)]),
    ("coro.id", &[Coroutine(SwitchedResume), IdentifiesCoroutine, BeforeCoroutineBegins]),
    ("coro.await.suspend.bool coro.await.suspend.handle coro.await.suspend.void coro.save coro.suspend",
        &[Coroutine(SwitchedResume)]),
    ("coro.id.retcon coro.id.retcon.once", &[Coroutine(ReturnedContinuation), IdentifiesCoroutine, BeforeCoroutineBegins]),
    ("coro.alloca.alloc coro.alloca.free coro.alloca.get coro.end.results coro.suspend.retcon",
        &[Coroutine(ReturnedContinuation)]),
    ("adjust.trampoline alloc. allow. annotation asan. avr. call.preallocated. callbr. clear_cache codeview.
      coro. dbg. eh. experimental. fake.use get. hwasan. icall. init.trampoline instrprof. instrprof_increment
      localaddress localescape localrecover loop. matrix. objc. pcmarker
      preserve. protected. pseudoprobe ptr.annotation ptrauth. public. read_register read_volatile_register reloc.
      reset. seh. set. ssa.copy stackguard stackprotector start.loop. structured. swift. test. type. var.annotation
      vector.deinterleave2 vector.deinterleave3 vector.deinterleave4 vector.deinterleave5 vector.deinterleave6
      vector.deinterleave7 vector.deinterleave8 vector.interleave2 vector.interleave3 vector.interleave4
      vector.interleave5 vector.interleave6 vector.interleave7 vector.interleave8
      vector.partial. vector.splice.left vector.splice.right vp. write_register write_volatile_register
      xray.", &[Unchecked]),
];
