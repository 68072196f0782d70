//! One walk over a module that finds what decides how it is compiled.

use std::collections::HashSet;

use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionOpcode};
use ir_core::model::FloatKind;
use ir_core::typing::Shape;

use crate::llvm::ir::{Class, Ctx, Ty, Unit, Val};

/// The C, `fastcc` and `coldcc` calling conventions.
const COMMON_CONVENTIONS: [u32; 3] = [0, 8, 9];

/// Families of intrinsics that every CPU's back end can compile.
#[rustfmt::skip]
const COMMON_INTRINSICS: &[&str] = &[
    "abs", "assume", "bitreverse", "bswap", "ceil", "copysign", "cos", "ctlz", "ctpop", "cttz",
    "exp", "expect", "experimental.noalias", "fabs", "floor", "fma", "fmuladd", "fptosi", "fptoui",
    "fshl", "fshr", "lifetime", "log", "maxnum", "memcpy", "memmove", "memset", "minnum", "pow",
    "round", "sadd", "sin", "smax", "smin", "smul", "sqrt", "ssub", "trap", "trunc", "uadd", "umax",
    "umin", "umul", "usub", "vector.reduce",
];

/// String attributes that never make a back end give up.
#[rustfmt::skip]
const COMMON_ATTRIBUTES: &[&str] = &[
    "alloc-family", "frame-pointer", "min-legal-vector-width", "no-trapping-math", "probe-stack",
    "stack-protector-buffer-size",
];

const LINKER_METADATA: [&str; 2] = ["llvm.linker.options", "llvm.dependent-libraries"];

/// The back end counts the parts of a value in 16 bits, and crashes past that.
pub(super) const MOST_SCALARS: u64 = u16::MAX as u64;

/// What a module contains.
#[derive(Default)]
pub(crate) struct Contents<'ctx> {
    /// The sum of [`effort`] over its functions.
    pub(crate) effort: usize,
    /// How many functions it defines.
    pub(crate) functions: usize,
    pub(crate) has_branches: bool,
    pub(crate) has_loops: bool,
    /// A call that may go to another function of the module.
    pub(crate) has_inner_calls: bool,
    /// A function that calls itself.
    pub(crate) has_recursion: bool,
    /// Loads or stores, other than those straight to a stack slot.
    pub(crate) has_memory: bool,
    pub(crate) has_variables: bool,
    /// The most scalars in one loaded or stored value, as far as [`MOST_SCALARS`] and a little more.
    pub(crate) widest_access: u64,
    /// An internal function that nothing refers to.
    pub(crate) has_dead_code: bool,
    /// Assembly, aliases or block addresses, which tie its parts to one object file.
    pub(crate) is_indivisible: bool,
    /// Anything outside the core of the language, which a back end may meet with a fatal error.
    pub(crate) is_unusual: bool,
    /// The first thing that passes the verifier, but crashes every back end.
    pub(crate) obstacle: Option<String>,
    /// The intrinsics that it uses, without `llvm.`.
    pub(crate) intrinsics: Vec<String>,
    /// Every type that it uses but the common scalars.
    pub(crate) types: HashSet<Ty<'ctx>>,
    constants: HashSet<Val<'ctx>>,
}

impl<'ctx> Contents<'ctx> {
    pub(crate) fn of(module: &Module<'ctx>) -> Self {
        let unit = Unit::of(module);
        let mut contents = Self {
            is_indivisible: unit.has_assembly(),
            ..Self::default()
        };
        unit.globals()
            .into_iter()
            .for_each(|global| contents.add_global(global));
        let instructs_linker = LINKER_METADATA
            .iter()
            .any(|name| module.get_global_metadata_size(name) > 0);
        contents.is_unusual |= contents.is_indivisible || instructs_linker;
        contents
    }

    pub(crate) fn uses_intrinsic(&self, family: &str) -> bool {
        self.intrinsics
            .iter()
            .any(|name| is_in_family(name, family))
    }

    fn add_global(&mut self, global: Val<'ctx>) {
        match global.as_function() {
            Some(_) if global.name().starts_with(b"llvm.") => {
                return self.add_intrinsic(global);
            }
            Some(function) => self.add_function(function),
            None if global.class() == Class::Variable => self.has_variables = true,
            None => self.is_indivisible = true,
        }
        self.is_unusual |= global.section().is_some();
        self.add_user(global);
    }

    fn add_intrinsic(&mut self, intrinsic: Val<'ctx>) {
        if intrinsic.is_used() {
            let name = intrinsic.name_text().split_off("llvm.".len());
            self.is_unusual |= !COMMON_INTRINSICS
                .iter()
                .any(|family| is_in_family(&name, family));
            if Ctx::intrinsic(&intrinsic.name()) == 0 {
                self.obstruct(|| format!("`@llvm.{name}` is not an intrinsic of this LLVM"));
            }
            self.intrinsics.push(name);
        }
    }

    fn add_function(&mut self, function: FunctionValue<'ctx>) {
        let value = Val::of(&function);
        self.is_unusual |= !is_common_function(function);
        self.has_dead_code |= function.get_linkage() == Linkage::Internal && !value.is_used();
        if function.has_personality_function() && !value.operand(0).is_some_and(Val::is_function) {
            self.obstruct(|| {
                format!(
                    "the personality of `@{}` is not a function",
                    value.name_text()
                )
            });
        }
        let (size, loops) = measure(value);
        self.effort += weigh(size, loops);
        self.functions += usize::from(size > 0);
        self.has_loops |= loops > 0;
        self.has_branches |= value.blocks().nth(1).is_some();
        for instruction in value.blocks().flat_map(Val::instructions) {
            self.add_instruction(instruction);
        }
    }

    fn add_instruction(&mut self, instruction: Val<'ctx>) {
        use InstructionOpcode::*;
        self.add_user(instruction);
        let first_operand = || instruction.operand(0).expect("the opcode has an operand");
        match instruction.class() {
            Class::Instruction(Load) => self.add_access(instruction, instruction.ty()),
            Class::Instruction(Store) => self.add_access(instruction, first_operand().ty()),
            Class::Instruction(LandingPad) => self.add_exception(instruction.ty()),
            Class::Instruction(Resume) => self.add_exception(first_operand().ty()),
            Class::Instruction(VAArg) if !instruction.ty().parts().is_empty() => {
                self.obstruct(|| format!("`va_arg` cannot read a `{}`", instruction.ty()));
            }
            Class::Instruction(VAArg | IndirectBr | AtomicRMW | AtomicCmpXchg) => {
                self.is_unusual = true
            }
            _ => {}
        }
        if let Some(callee) = instruction.called() {
            let is_recursive = instruction.block().and_then(Val::function) == Some(callee);
            self.has_recursion |= is_recursive;
            self.is_indivisible |= callee.class() == Class::Assembly;
            self.has_inner_calls |=
                !is_recursive && (!callee.is_function() || callee.entry_block().is_some());
            self.is_unusual |= instruction.is_constrained_call()
                || !COMMON_CONVENTIONS.contains(&instruction.call_site_convention());
        }
    }

    fn add_access(&mut self, access: Val<'ctx>, ty: Ty<'ctx>) {
        let address = access.operands().last().map(Val::class);
        self.has_memory |= address != Some(Class::Instruction(InstructionOpcode::Alloca));
        self.is_unusual |= access.is_atomic_access();
        if matches!(
            ty.shape(),
            Shape::Array { .. } | Shape::Struct { .. } | Shape::Vector { .. }
        ) {
            self.widest_access = self.widest_access.max(ty.scalars(MOST_SCALARS));
        }
    }

    fn add_exception(&mut self, ty: Ty<'ctx>) {
        self.is_unusual = true;
        let is_register = |part: &Ty<'_>| matches!(part.shape(), Shape::Int(_) | Shape::Pointer(_));
        if !matches!(ty.shape(), Shape::Token | Shape::Struct { fields: 2, .. })
            || !ty.parts().iter().all(is_register)
        {
            self.obstruct(|| {
                format!(
                    "an exception is a pointer and a selector such as `{{ ptr, i32 }}`, not `{ty}`"
                )
            });
        }
    }

    fn obstruct(&mut self, obstacle: impl FnOnce() -> String) {
        self.obstacle.get_or_insert_with(obstacle);
    }

    /// Adds the types of a global or an instruction, and the constants that it is made of.
    fn add_user(&mut self, user: Val<'ctx>) {
        let mut pending = Vec::new();
        let mut next = Some(user);
        while let Some(user) = next {
            self.add_type(user.ty());
            user.stored_type()
                .into_iter()
                .for_each(|stored| self.add_type(stored));
            for operand in user.operands().filter(|operand| operand.is_constant()) {
                match operand.class() {
                    Class::BlockAddress => self.is_indivisible = true,
                    class @ (Class::Aggregate | Class::Wrapper | Class::Expression(_))
                        if self.constants.insert(operand) =>
                    {
                        self.is_unusual |= !matches!(
                            class,
                            Class::Aggregate | Class::Expression(InstructionOpcode::GetElementPtr)
                        );
                        pending.push(operand);
                    }
                    Class::Other => self.add_type(operand.ty()),
                    _ => {}
                }
            }
            next = pending.pop();
        }
    }

    fn add_type(&mut self, ty: Ty<'ctx>) {
        let mut pending = Vec::new();
        let mut next = Some(ty);
        while let Some(ty) = next {
            match ty.shape() {
                Shape::Void | Shape::Metadata | Shape::Int(..=128) | Shape::Pointer(0) => {}
                Shape::Float(FloatKind::Float | FloatKind::Double) => {}
                shape if self.types.insert(ty) => {
                    self.is_unusual |= !matches!(
                        shape,
                        Shape::Struct { .. }
                            | Shape::Array { .. }
                            | Shape::Function { .. }
                            | Shape::Vector {
                                scalable: false,
                                ..
                            }
                    );
                    pending.extend(ty.parts());
                }
                _ => {}
            }
            next = pending.pop();
        }
    }
}

/// Roughly how long a function takes to compile, in instructions of straight-line code.
pub(crate) fn effort(function: Val<'_>) -> usize {
    let (size, loops) = measure(function);
    weigh(size, loops)
}

fn weigh(size: usize, loops: usize) -> usize {
    const PER_FUNCTION: usize = 10;
    const PER_LOOP: usize = 60;
    size + loops * PER_LOOP + if size > 0 { PER_FUNCTION } else { 0 }
}

/// The number of instructions, and of edges to earlier blocks. Every loop has such an edge.
fn measure(function: Val<'_>) -> (usize, usize) {
    let mut earlier = HashSet::new();
    let (mut size, mut loops) = (0, 0);
    for block in function.blocks() {
        earlier.insert(block);
        size += block.instructions().count();
        loops += block
            .targets()
            .filter(|target| earlier.contains(target))
            .count();
    }
    (size, loops)
}

fn is_in_family(intrinsic: &str, family: &str) -> bool {
    let rest = intrinsic.strip_prefix(family);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn is_common_function(function: FunctionValue<'_>) -> bool {
    let attributes = function.attributes(AttributeLoc::Function);
    let mut strings = attributes.iter().filter(|attribute| attribute.is_string());
    COMMON_CONVENTIONS.contains(&function.get_call_conventions())
        && !Val::of(&function).has_collector()
        && strings.all(|string| {
            COMMON_ATTRIBUTES.contains(&&*string.get_string_kind_id().to_string_lossy())
        })
}
