//! The opcode table. Parsing, typing and emitting all go by an opcode's row.

mod flags;

pub use flags::Flags;

/// A family of opcodes with one grammar and one layout of operands.
///
/// "Type" below is [`Head::ty`](crate::Head::ty). Labels are operands of type `label`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `[value]`
    Unary,
    /// `[left, right]`
    Binary,
    /// `[left, right]`, and a predicate.
    Compare,
    /// `[value]`; the type is what it becomes.
    Cast,
    /// `[callee, arguments…, bundle inputs…, labels…]`; the type is as written: the result's or the function's.
    Call,
    /// A grammar of its own; the opcode gives the layout.
    Own,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident = $word:literal, $form:ident, [$($flag:ident)*];)*) => {
        keywords! {
            /// What an instruction does.
            Opcode { $($(#[$doc])* $name = $word,)* }
        }

        impl Opcode {
            /// Its grammar and layout.
            #[inline]
            pub fn form(self) -> Form {
                match self {
                    $(Self::$name => Form::$form,)*
                }
            }

            /// The flags that it takes.
            pub fn flags(self) -> Flags {
                match self {
                    $(Self::$name => const { Flags::empty()$(.union(Flags::$flag))* },)*
                }
            }
        }
    };
}

opcodes! {
    /// `[]` or `[value]`
    Ret = "ret", Own, [];
    /// `[label]` or `[condition, label, label]`
    Br = "br", Own, [];
    /// `[value, default, (case, label)…]`
    Switch = "switch", Own, [];
    /// `[address, labels…]`
    IndirectBr = "indirectbr", Own, [];
    Invoke = "invoke", Call, [];
    CallBr = "callbr", Call, [];
    Resume = "resume", Unary, [];
    /// `[]`
    Unreachable = "unreachable", Own, [];

    FNeg = "fneg", Unary, [FAST];
    Freeze = "freeze", Unary, [];

    Add = "add", Binary, [NUW NSW];
    Sub = "sub", Binary, [NUW NSW];
    Mul = "mul", Binary, [NUW NSW];
    UDiv = "udiv", Binary, [EXACT];
    SDiv = "sdiv", Binary, [EXACT];
    URem = "urem", Binary, [];
    SRem = "srem", Binary, [];
    Shl = "shl", Binary, [NUW NSW];
    LShr = "lshr", Binary, [EXACT];
    AShr = "ashr", Binary, [EXACT];
    And = "and", Binary, [];
    Or = "or", Binary, [DISJOINT];
    Xor = "xor", Binary, [];
    FAdd = "fadd", Binary, [FAST];
    FSub = "fsub", Binary, [FAST];
    FMul = "fmul", Binary, [FAST];
    FDiv = "fdiv", Binary, [FAST];
    FRem = "frem", Binary, [FAST];

    ICmp = "icmp", Compare, [SAMESIGN];
    FCmp = "fcmp", Compare, [FAST];

    Trunc = "trunc", Cast, [NUW NSW];
    ZExt = "zext", Cast, [NNEG];
    SExt = "sext", Cast, [];
    FPTrunc = "fptrunc", Cast, [FAST];
    FPExt = "fpext", Cast, [FAST];
    FPToUI = "fptoui", Cast, [];
    FPToSI = "fptosi", Cast, [];
    UIToFP = "uitofp", Cast, [NNEG FAST];
    SIToFP = "sitofp", Cast, [FAST];
    PtrToInt = "ptrtoint", Cast, [];
    PtrToAddr = "ptrtoaddr", Cast, [];
    IntToPtr = "inttoptr", Cast, [];
    BitCast = "bitcast", Cast, [];
    AddrSpaceCast = "addrspacecast", Cast, [];

    /// `[]` or `[count]`; the type is what is allocated.
    Alloca = "alloca", Own, [INALLOCA SWIFTERROR];
    /// `[pointer]`; the type is what is loaded.
    Load = "load", Own, [VOLATILE];
    /// `[value, pointer]`
    Store = "store", Own, [VOLATILE];
    /// `[]`
    Fence = "fence", Own, [];
    /// `[pointer, expected, new]`
    CmpXchg = "cmpxchg", Own, [WEAK VOLATILE];
    /// `[pointer, value]`
    AtomicRmw = "atomicrmw", Own, [VOLATILE ELEMENTWISE];
    /// `[pointer, indices…]`; the type is what is indexed.
    GetElementPtr = "getelementptr", Own, [INBOUNDS NUSW NUW];

    /// `[vector, index]`
    ExtractElement = "extractelement", Own, [];
    /// `[vector, element, index]`
    InsertElement = "insertelement", Own, [];
    /// `[vector, vector, mask]`
    ShuffleVector = "shufflevector", Own, [];
    /// `[aggregate, indices…]`, each index an `i32`.
    ExtractValue = "extractvalue", Own, [];
    /// `[aggregate, value, indices…]`, each index an `i32`.
    InsertValue = "insertvalue", Own, [];

    /// `[(value, label)…]`; the type is the result's.
    Phi = "phi", Own, [FAST];
    /// `[condition, value, value]`
    Select = "select", Own, [FAST];
    Call = "call", Call, [FAST TAIL MUSTTAIL NOTAIL];
    /// `[list]`; the type is the result's.
    VaArg = "va_arg", Own, [];
    /// `[clauses…]`, a filter being one of array type; the type is the result's.
    LandingPad = "landingpad", Own, [CLEANUP];

    /// A binary operation whose opcode is spliced.
    SplicedBinary = "#binary", Binary, [NUW NSW EXACT DISJOINT FAST];
    /// A cast whose opcode is spliced.
    SplicedCast = "#cast", Cast, [NUW NSW NNEG FAST];
    /// `[pointer]`. The detail is the first of three splices: variable, expression and location.
    DbgDeclare = "#dbg_declare", Own, [];
    /// `[value]`, and the same detail.
    DbgValue = "#dbg_value", Own, [];
    /// `[locals…]`, each of type `_`; the type is the result's.
    Rust = "rust", Own, [];
    /// `[values and labels…]`, each of type `_` unless one is written. Only a fragment's last instruction.
    Yield = "yield", Own, [OPTIONAL];
}

impl Opcode {
    /// Whether it ends its block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self as u8 <= Self::Unreachable as u8
    }
}
