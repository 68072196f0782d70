//! Code: bodies, blocks and instructions.

use nanoserde::{DeBin, SerBin};

use super::{
    Attachment, Attributes, Bytes, Count, GlobalId, LocalId, LoopRange, Name, Operand, SpliceId,
    Table, TypeId,
};
use crate::Span;
use crate::opcode::{Flags, Opcode};

/// How many values a `rust` hole may give.
pub const MAX_TUPLE: usize = 12;

/// The code of a function, or of a fragment.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The function; none for a fragment that is emitted at the builder's position.
    pub function: Option<GlobalId>,
    /// The parameters, one for each entry of the function type's list.
    pub params: Vec<LocalId>,
    /// Every `%name` and label, in the order of first mention.
    pub locals: Table<LocalId, Local>,
    /// The blocks, in the order of the text. A terminator ends one even if no label follows.
    pub blocks: Vec<Block>,
    /// Whether a parse error may have hidden a label or a `landingpad`, so that the control-flow graph is
    /// unreliable.
    pub damaged: bool,
}

impl Body {
    /// Brings the definition of each label and result up to date, after instructions have moved.
    pub fn locate_definitions(&mut self) {
        for (block, code) in (0..).zip(&self.blocks) {
            self.locals[code.label].definition = Definition::Label(block);
            for (index, instruction) in (0..).zip(&code.instructions) {
                if let Some(result) = instruction.head.result {
                    self.locals[result].definition = Definition::Result { block, index };
                }
            }
        }
    }

    /// The instruction whose result a local is.
    pub fn producer(&self, local: LocalId) -> Option<&Instruction> {
        let Definition::Result { block, index } = self.locals[local].definition else {
            return None;
        };
        self.blocks
            .get(block as usize)?
            .instructions
            .get(index as usize)
    }

    /// The type of an instruction's result, if it has one.
    pub fn result_type(&self, instruction: &Instruction) -> Option<TypeId> {
        Some(self.locals[instruction.head.result?].ty)
    }

    /// Calls `visit` on each instruction, in the order of the text.
    pub fn for_each_instruction(&mut self, visit: &mut dyn FnMut(&mut Instruction)) {
        for block in &mut self.blocks {
            for instruction in &mut block.instructions {
                visit(instruction);
            }
        }
    }
}

/// A parameter, a result or a label.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Local {
    /// The name, without `%`.
    pub name: Name,
    /// Where it comes from.
    pub definition: Definition,
    /// Its type. The parser gives parameters and labels theirs, and the checker results.
    pub ty: TypeId,
    /// The name at its definition, or at its first use if there is none.
    pub span: Span,
}

/// Where a local comes from, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Definition {
    /// It is undefined, or its instruction failed to parse. Either has been reported.
    Missing,
    /// The parameter with this index.
    Param(u32),
    /// The block with this index.
    Label(u32),
    /// An instruction, by its block's index and its own within the block.
    Result {
        /// The index of the block.
        block: u32,
        /// The index within the block.
        index: u32,
    },
}

/// A label and what follows it.
#[derive(Clone, Debug)]
pub struct Block {
    /// The label, written or implied.
    pub label: LocalId,
    /// The instructions. The checker ensures that the last is a terminator.
    pub instructions: Vec<Instruction>,
}

/// One instruction. [`Opcode`] says how each lays out its operands.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// The values and labels that it uses.
    pub operands: Vec<Operand>,
    /// Everything else that it says.
    pub head: Head,
    /// The opcode's token.
    pub span: Span,
    /// From its first token to its last.
    pub whole: Span,
}

impl Instruction {
    /// An instruction with no result, flags, type or detail.
    pub fn new(opcode: Opcode, operands: Vec<Operand>, span: Span) -> Self {
        let head = Head {
            result: None,
            flags: Flags::empty(),
            ty: TypeId::VOID,
            type_span: span,
            detail: Detail::None,
            attachments: Vec::new(),
        };
        Self {
            opcode,
            operands,
            head,
            span,
            whole: span,
        }
    }
}

/// All of an instruction but its opcode and operands.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Head {
    /// What its value is called. Every instruction with a value has one, written or implied.
    pub result: Option<LocalId>,
    /// Its flags.
    pub flags: Flags,
    /// The type that it names apart from its operands; else `void`. See [`Opcode`].
    pub ty: TypeId,
    /// The tokens of that type.
    pub type_span: Span,
    /// What only some opcodes say.
    pub detail: Detail,
    /// Metadata.
    pub attachments: Vec<Attachment>,
}

/// What only some opcodes say.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Detail {
    /// Nothing.
    None,
    /// Of `icmp`.
    IntPredicate(IntPredicate),
    /// Of `fcmp`.
    FloatPredicate(FloatPredicate),
    /// A spliced predicate or opcode.
    Splice(SpliceId),
    /// Of `alloca`. As in LLVM's parser, the address space is 0 unless one is written.
    Alloca {
        /// `align`
        align: Option<Count>,
        /// `addrspace`
        address_space: u32,
    },
    /// Of `load`, `store`, `atomicrmw`, `cmpxchg` and `fence`.
    Access(Box<Access>),
    /// Of `call`, `invoke` and `callbr`.
    Call(Box<Call>),
    /// Of `rust`: the number of the hole. One that gives a tuple is a row of instructions with the same number.
    Hole(u32),
    /// Of the `bitcast` that opens a `for` if its type or a bound is spliced. That cast changes nothing and
    /// is not built; it has the emitter check the range.
    Range(Box<LoopRange>),
}

/// How memory is accessed.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Access {
    /// `align`
    pub align: Option<Count>,
    /// The ordering, if the access is atomic.
    pub ordering: Option<Ordering>,
    /// The second ordering of `cmpxchg`.
    pub failure: Option<Ordering>,
    /// `syncscope`
    pub scope: Option<Bytes>,
    /// The operation of `atomicrmw`.
    pub update: Option<Update>,
    /// The `#<T>.field` that is accessed, whose offset is added to the pointer.
    pub field: Option<SpliceId>,
}

/// How a function is called.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Call {
    /// The convention, by LLVM's number, if one is written.
    pub convention: Option<u32>,
    /// The attributes.
    pub attributes: Attributes,
    /// The operand bundles.
    pub bundles: Vec<Bundle>,
    /// How many labels end the operands.
    pub labels: u32,
}

/// `"tag"(…)`. Its inputs are among the call's operands.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Bundle {
    /// The tag.
    pub tag: Bytes,
    /// How many operands it takes.
    pub inputs: u32,
    /// The tag's token.
    pub span: Span,
}

/// The operands of a call, or values that correspond to them, split by purpose.
#[derive(Debug)]
pub struct CallOperands<'a, T> {
    /// What is called.
    pub callee: &'a T,
    /// The arguments.
    pub arguments: &'a [T],
    /// The inputs of all bundles, in order.
    pub inputs: &'a [T],
    /// Where an `invoke` or a `callbr` goes on.
    pub labels: &'a [T],
}

impl Call {
    /// Splits the operands by purpose.
    pub fn split<'a, T>(&self, operands: &'a [T]) -> CallOperands<'a, T> {
        let inputs: u32 = self.bundles.iter().map(|bundle| bundle.inputs).sum();
        let (rest, labels) = operands.split_at(operands.len() - self.labels as usize);
        let (rest, inputs) = rest.split_at(rest.len() - inputs as usize);
        CallOperands {
            callee: &rest[0],
            arguments: &rest[1..],
            inputs,
            labels,
        }
    }
}

keywords! {
    /// What `icmp` tests, in LLVM's order.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }

    /// What `fcmp` tests, in LLVM's order.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }

    /// How an atomic access is ordered.
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }

    /// What `atomicrmw` does, in LLVM's order.
    Update {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax",
        FMin = "fmin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond",
        USubSat = "usub_sat", FMaximum = "fmaximum", FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum", FMinimumNum = "fminimumnum",
    }
}
