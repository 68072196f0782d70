//! Functions that need a feature which their variant's CPU does not promise. Each is compiled with the
//! feature, behind a guard that panics if the machine turns out to lack it.

use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::targets::TargetData;
use inkwell::values::InstructionOpcode;
use ir_model::Flags;
use ir_model::feature::Feature;
use ir_model::hash::Map;
use ir_model::typing::Shape;

use super::cpu::{Cpu, Target};
use crate::boundary::let_panics_through;
use crate::codegen::{Rewriter, built, prelink};
use crate::llvm::ir::{Build, Class, Cursor, Slot, Unit, Val};

/// The features that each function needs, in the module's order.
pub(super) struct Needs<'ctx>(Vec<(Val<'ctx>, Vec<&'static Feature>)>);

impl<'ctx> Needs<'ctx> {
    /// The features that each function needs and that the target's own CPU lacks.
    pub(super) fn of(module: &Module<'ctx>, target: &Target) -> Self {
        let mut names: Map<_, _> = prelink::features::needs(module, &|_| true)
            .into_iter()
            .collect();
        let layout = TargetData::create(&module.get_data_layout().as_str().to_string_lossy());
        let in_table = |function: Val<'ctx>| {
            let mut names = names.remove(&function).unwrap_or_default();
            // Without the feature, LLVM would call libatomic, which Rust does not link.
            let mut instructions = function.blocks().flat_map(Val::instructions);
            if instructions.any(|it| is_double_word_atomic(it, &layout)) {
                names.push("cx16".into());
            }
            let is_needed =
                |it: &&Feature| names.iter().any(|name| name == it.name) && !target.own.has(it);
            let features = target.architecture.features.iter().filter(is_needed);
            (function, features.collect())
        };
        Self(Unit::of(module).functions().map(in_table).collect())
    }

    /// Each feature once. Those that can be detected come first, so that their positions are their bits.
    pub(super) fn all(&self) -> Vec<&'static Feature> {
        let mut all: Vec<_> = self.0.iter().flat_map(|(_, it)| it).copied().collect();
        all.sort_by_key(|feature| (feature.rust.is_none(), feature.name));
        all.dedup();
        all
    }

    /// Keeps what a guard has to test on this CPU.
    pub(super) fn beyond(mut self, cpu: &Cpu) -> Self {
        self.0.retain_mut(|(_, features)| {
            features.retain(|feature| !cpu.has(feature));
            !features.is_empty() && features.iter().all(|feature| cpu.may_have(feature))
        });
        self
    }

    /// Gives each function its CPU and its guard. The guards read the variable that this returns, which has
    /// a bit for each of `needed` that the machine has.
    pub(super) fn guard(
        &self,
        rewriter: &Rewriter<'_, 'ctx>,
        cpu: &Cpu,
        needed: &[&Feature],
    ) -> Val<'ctx> {
        let set = |function: Val<'ctx>, key: &str, value: &str| {
            let attribute = (rewriter.context).string_attribute(key.as_bytes(), value.as_bytes());
            function.add_attribute(Slot::Function, attribute);
        };
        let none = rewriter.context.int_type(64).zero();
        let present = rewriter.add_variable(c"ir.features", none, false);
        let functions: Map<_, _> = self.0.iter().cloned().collect();
        for (function, features) in &self.0 {
            // A caller that has passed a guard for the same features may inline the function.
            let is_guarded = |call: &Val<'ctx>| {
                let own = functions.get(&call.enclosing_function());
                own.is_some_and(|own| features.iter().all(|feature| own.contains(feature)))
            };
            let direct: Vec<_> = function.callers().filter(is_guarded).collect();
            rewriter.add_guard(*function, features, needed, present);
            for call in direct {
                call.set_operand(call.operands().count() - 1, *function);
            }
            let switches = cpu.with(String::new(), features).switches();
            set(*function, "target-features", &switches.join(","));
        }
        if !self.0.is_empty() {
            let_panics_through(rewriter.module);
        }
        for function in rewriter.module.get_functions() {
            let width =
                function.get_string_attribute(AttributeLoc::Function, "prefer-vector-width");
            let function = Val::of(&function);
            if function.entry_block().is_some() {
                set(function, "tune-cpu", &cpu.name);
                // LLVM tunes this level for Intel's first AVX-512, which slowed down on full vectors.
                if cpu.name == "x86-64-v4" && width.is_none() {
                    set(function, "prefer-vector-width", "512");
                }
            }
        }
        present
    }
}

fn is_double_word_atomic(instruction: Val<'_>, layout: &TargetData) -> bool {
    use InstructionOpcode::{AtomicCmpXchg, AtomicRMW, Load, Store};
    let value = match instruction.class() {
        Class::Instruction(Load) if instruction.is_atomic_access() => Some(instruction),
        Class::Instruction(Store) if instruction.is_atomic_access() => instruction.operand(0),
        Class::Instruction(AtomicCmpXchg | AtomicRMW) => instruction.operand(1),
        _ => None,
    };
    value.is_some_and(|value| value.ty().fixed_size(layout) == Some(16))
}

impl<'ctx> Rewriter<'_, 'ctx> {
    /// Sends every use of `function` to a new one, which tests its `features` and then jumps to it.
    fn add_guard(
        &self,
        function: Val<'ctx>,
        features: &[&Feature],
        needed: &[&Feature],
        present: Val<'ctx>,
    ) {
        let (ty, word) = (function.value_type(), self.context.int_type(64));
        let declared = function
            .as_function()
            .expect("only functions need features");
        let guard = self.begin_function(c"ir.guard", ty);
        function.replace_uses(guard);
        guard.set_function_convention(function.function_convention());
        guard.copy_passing(function);

        let present = self.load(word, present).as_int();
        let lacks = |features: &[&Feature]| {
            let bits = (0..).zip(needed).filter(|(_, it)| features.contains(it));
            let mask = word.int(bits.map(|(bit, _)| 1_u64 << bit).sum()).as_int();
            let found = built(self.builder.build_and(present, mask, "")).as_int();
            built((self.builder).build_int_compare(IntPredicate::NE, found, mask, "")).as_int()
        };
        let branch = |condition| {
            let [yes, no] = [(); 2].map(|()| self.context.append_block(guard));
            built((self.builder).build_conditional_branch(
                condition,
                yes.as_block(),
                no.as_block(),
            ));
            [yes, no].map(Cursor::at_end)
        };
        let [missing, complete] = branch(lacks(features));

        complete.place(&self.builder);
        let arguments: Vec<_> = (0..guard.param_count()).map(|it| guard.param(it)).collect();
        let call = Build(&self.builder).call(ty, function, &arguments);
        call.call_as_declared(declared);
        // Inlining overlooks some features, and `alwaysinline` all of them.
        self.mark(call, Slot::Function, "noinline", 0);
        if declared.get_type().is_var_arg() {
            call.set_flags(Flags::MUSTTAIL);
        }
        self.ret(Some(call).filter(|_| !matches!(ty.result().shape(), Shape::Void)));

        missing.place(&self.builder);
        let name = function.name_text();
        for feature in features {
            let [this, other] = branch(lacks(&[feature]));
            this.place(&self.builder);
            self.panic_for_feature(&format!(
                "`@{name}` needs {}, which this CPU lacks",
                feature.name
            ));
            other.place(&self.builder);
        }
        built(self.builder.build_unreachable());
    }
}
