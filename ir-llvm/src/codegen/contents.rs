//! One walk over a module that finds what decides how it is compiled.

use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, InstructionOpcode};
use ir_model::convention::Property::Common;
use ir_model::hash::Set;
use ir_model::plan::FAULT;
use ir_model::typing::Shape;
use ir_model::typing::width::MAX_CALL_WIDTH;
use ir_model::{FloatKind, attribute, convention, intrinsic};

use super::check::width::{NARROW, width};
use super::metadata;
use crate::llvm::ir::{Class, Ctx, Ty, Unit, Val};
use crate::llvm::is_section_bound;

/// An intrinsic that a module uses.
pub(crate) struct Intrinsic<'ctx> {
    /// Without `llvm.` and the types that it is mangled with, such as `sadd.sat`.
    pub(crate) name: String,
    pub(crate) function: Val<'ctx>,
    /// Its row of the table, if its signature is known.
    pub(crate) known: Option<intrinsic::Intrinsic>,
}

impl<'ctx> Intrinsic<'ctx> {
    /// None if this LLVM has no such intrinsic.
    fn of(function: Val<'ctx>) -> Option<Self> {
        let mangled = function.name_text();
        let id = Some(Ctx::intrinsic(mangled.as_bytes())).filter(|&id| id != 0)?;
        // The name proper is the shortest prefix that LLVM takes for the same intrinsic.
        let mut prefixes = mangled
            .match_indices('.')
            .skip(1)
            .map(|(dot, _)| &mangled[..dot]);
        let name = prefixes.find(|prefix| Ctx::intrinsic(prefix.as_bytes()) == id);
        Some(Self {
            name: name.unwrap_or(&mangled)["llvm.".len()..].to_owned(),
            function,
            known: intrinsic::find(mangled.as_bytes()),
        })
    }

    pub(crate) fn has(&self, property: intrinsic::Property) -> bool {
        self.known.is_some_and(|known| known.has(property))
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = Val<'ctx>> + use<'ctx> {
        self.function.callers()
    }
}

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
    /// A guard of `#[checked]`.
    pub(crate) has_guards: bool,
    /// False if no value or list of arguments can come near the limit on width. What is only ever in
    /// memory, such as a global array, is no value.
    pub(crate) may_have_wide_values: bool,
    /// An internal or private function that nothing may refer to.
    pub(crate) has_dead_code: bool,
    /// A definition with `cfguard_checkcc`, the convention of the indirect-call check of Windows.
    pub(crate) has_guard_check: bool,
    /// A private function with no name, as a `define` that failed or was repeated leaves behind.
    pub(crate) has_abandoned_body: bool,
    /// Something that ties its parts to one object file: assembly, an alias, a block's address, a section's
    /// bounds, a constant distance from a function, or a frame that another function reads.
    pub(crate) is_indivisible: bool,
    /// Anything outside the core of the language, which a back end may meet with a fatal error.
    pub(crate) is_unusual: bool,
    /// Flags or attributes that a target machine may remember, and apply to the next module.
    pub(crate) configures_machine: bool,
    /// The first thing that passes the verifier, but crashes every back end.
    pub(crate) obstacle: Option<String>,
    pub(crate) intrinsics: Vec<Intrinsic<'ctx>>,
    pub(crate) functions_with_personality: Vec<Val<'ctx>>,
    /// Every type that it uses but the common scalars.
    pub(crate) types: Set<Ty<'ctx>>,
    /// The types of its functions, and of its instructions' results and operands.
    value_types: Set<Ty<'ctx>>,
    constants: Set<Val<'ctx>>,
}

impl<'ctx> Contents<'ctx> {
    pub(crate) fn of(module: &Module<'ctx>) -> Self {
        let unit = Unit::of(module);
        let mut contents = Self {
            // The JIT puts a prefix on the names of the Rust functions that it binds.
            has_guards: (module.get_functions())
                .any(|function| function.get_name().to_bytes().ends_with(FAULT.as_bytes())),
            is_indivisible: unit.has_assembly(),
            configures_machine: metadata::has_uncommon_flags(unit),
            ..Self::default()
        };
        unit.globals()
            .into_iter()
            .for_each(|global| contents.add_global(global));
        contents.is_unusual |= contents.is_indivisible
            || contents.configures_machine
            || metadata::has_linker_options(unit);
        contents
    }

    /// Whether it uses an intrinsic of a family such as `coro`, or the one that has just this name.
    pub(crate) fn uses_family(&self, family: &str) -> bool {
        (self.intrinsics.iter()).any(|intrinsic| is_in_family(&intrinsic.name, family))
    }

    /// Whether it uses an intrinsic such as `llvm.memcpy`.
    pub(crate) fn copies_memory(&self) -> bool {
        use intrinsic::Property::{CopiesMemory, ExpandedInline};
        (self.intrinsics.iter()).any(|it| it.has(CopiesMemory) || it.has(ExpandedInline))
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
        self.is_indivisible |=
            global.as_global().is_declaration() && is_section_bound(&global.name());
        self.is_unusual |= global.section().is_some();
        self.add_type(global.ty());
        self.add_type(global.value_type());
        global.operands().for_each(|it| self.add_constant(it));
    }

    fn add_intrinsic(&mut self, function: Val<'ctx>) {
        if !function.is_used() {
            return;
        }
        let Some(intrinsic) = Intrinsic::of(function) else {
            let name = function.name_text();
            return self.obstruct(|| format!("`@{name}` is not an intrinsic of this LLVM"));
        };
        self.is_unusual |= !intrinsic.has(intrinsic::Property::Common);
        self.is_indivisible |= intrinsic.name == "localescape";
        self.intrinsics.push(intrinsic);
    }

    fn add_function(&mut self, function: FunctionValue<'ctx>) {
        let value = Val::of(&function);
        self.is_unusual |=
            !convention::has(function.get_call_conventions(), Common) || value.has_collector();
        self.configures_machine |= has_uncommon_attributes(function);
        self.has_guard_check |= function.get_call_conventions() == convention::GUARD_CHECK
            && value.entry_block().is_some();
        let linkage = function.get_linkage();
        self.has_abandoned_body |= linkage == Linkage::Private && function.get_name().is_empty();
        self.has_dead_code |=
            self.has_abandoned_body || value.has_local_linkage() && !value.is_used();
        if function.has_personality_function() {
            self.functions_with_personality.push(value);
        }
        self.add_value_type(value.value_type());
        let (size, loops) = measure(value, |instruction| self.add_instruction(instruction));
        self.effort += weigh(size, loops);
        self.functions += usize::from(size > 0);
        self.has_loops |= loops > 0;
        self.has_branches |= value.blocks().nth(1).is_some();
    }

    fn add_instruction(&mut self, instruction: Val<'ctx>) {
        use InstructionOpcode::*;
        self.add_value_type(instruction.ty());
        // Any other operand is a parameter, a label or a result, whose type is added with it.
        for constant in instruction.operands().filter(|it| it.is_constant()) {
            self.add_value_type(constant.ty());
            self.add_constant(constant);
        }
        match instruction.class() {
            Class::Instruction(Load | Store) => self.add_access(instruction),
            Class::Instruction(Alloca | GetElementPtr) => self.add_stored_type(instruction),
            Class::Instruction(Call | Invoke | CallBr) => self.add_call(instruction),
            Class::Instruction(VAArg) if !instruction.ty().parts().is_empty() => {
                self.obstruct(|| format!("`va_arg` cannot read a `{}`", instruction.ty()));
            }
            Class::Instruction(
                VAArg | IndirectBr | AtomicRMW | AtomicCmpXchg | LandingPad | Resume,
            ) => self.is_unusual = true,
            _ => {}
        }
    }

    fn add_call(&mut self, call: Val<'ctx>) {
        let callee = call.called().expect("it is a call");
        let is_recursive = call.block().and_then(Val::function) == Some(callee);
        // Narrow arguments can add up to more than the limit.
        self.may_have_wide_values |= call.arguments().len() as u64 > MAX_CALL_WIDTH / NARROW;
        self.has_recursion |= is_recursive;
        self.is_indivisible |= callee.class() == Class::Assembly;
        self.has_inner_calls |=
            !is_recursive && (!callee.is_function() || callee.entry_block().is_some());
        self.is_unusual |=
            call.is_constrained_call() || !convention::has(call.call_site_convention(), Common);
    }

    fn add_access(&mut self, access: Val<'ctx>) {
        let address = access.operands().last().map(Val::class);
        self.has_memory |= address != Some(Class::Instruction(InstructionOpcode::Alloca));
        // Every target can load a pointer atomically, as each call through a slot does.
        self.is_unusual |= access.is_atomic_access() && access.ty().shape() != Shape::Pointer(0);
    }

    fn obstruct(&mut self, obstacle: impl FnOnce() -> String) {
        self.obstacle.get_or_insert_with(obstacle);
    }

    /// Adds the types in a constant, and in those that it is made of. Globals are added by themselves.
    fn add_constant(&mut self, constant: Val<'ctx>) {
        let mut pending = Vec::new();
        let mut next = Some(constant);
        while let Some(constant) = next {
            match constant.class() {
                Class::BlockAddress => self.is_indivisible = true,
                class @ (Class::Aggregate | Class::Wrapper | Class::Expression(_))
                    if self.constants.insert(constant) =>
                {
                    self.is_unusual |= !matches!(
                        class,
                        Class::Aggregate | Class::Expression(InstructionOpcode::GetElementPtr)
                    );
                    self.is_indivisible |= class == Class::Expression(InstructionOpcode::Sub)
                        && constant.operand(1).is_some_and(is_in_function);
                    self.add_type(constant.ty());
                    self.add_stored_type(constant);
                    pending.extend(constant.operands());
                }
                Class::Other => self.add_type(constant.ty()),
                _ => {}
            }
            next = pending.pop();
        }
    }

    fn add_value_type(&mut self, ty: Ty<'ctx>) {
        if self.value_types.insert(ty) {
            self.may_have_wide_values |= width(ty) > NARROW;
            self.add_type(ty);
        }
    }

    fn add_stored_type(&mut self, value: Val<'ctx>) {
        if let Some(ty) = value.stored_type() {
            self.add_type(ty);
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
    let (size, loops) = measure(function, |_| {});
    weigh(size, loops)
}

fn weigh(size: usize, loops: usize) -> usize {
    const PER_FUNCTION: usize = 10;
    const PER_LOOP: usize = 60;
    size + loops * PER_LOOP + if size > 0 { PER_FUNCTION } else { 0 }
}

/// Visits each instruction. Gives their number, and that of edges to earlier blocks. Every loop has such
/// an edge.
fn measure<'ctx>(function: Val<'ctx>, mut visit: impl FnMut(Val<'ctx>)) -> (usize, usize) {
    let mut earlier = Set::default();
    let (mut size, mut loops) = (0, 0);
    for block in function.blocks() {
        earlier.insert(block);
        for instruction in block.instructions() {
            size += 1;
            visit(instruction);
        }
        loops += block
            .targets()
            .filter(|target| earlier.contains(target))
            .count();
    }
    (size, loops)
}

/// Whether a constant is the address of a function, perhaps with casts and offsets.
fn is_in_function(mut constant: Val<'_>) -> bool {
    while let Class::Expression(_) = constant.class() {
        constant = constant.operand(0).expect("an expression has operands");
    }
    constant.is_function()
}

fn is_in_family(intrinsic: &str, family: &str) -> bool {
    let rest = intrinsic.strip_prefix(family);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn has_uncommon_attributes(function: FunctionValue<'_>) -> bool {
    let attributes = function.attributes(AttributeLoc::Function);
    let mut strings = attributes.iter().filter(|attribute| attribute.is_string());
    let is_common = |key: &[u8]| attribute::string_has(key, attribute::Property::Common);
    strings.any(|it| !is_common(it.get_string_kind_id().to_bytes()))
}
