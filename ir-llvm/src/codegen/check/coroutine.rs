//! The rules of LLVM's coroutines, which its passes assume and its verifier does not check.

use inkwell::values::InstructionOpcode;
use ir_model::hash::{Map, Set};
use ir_model::intrinsic::{self, Caller, Property};

use super::{Check, located};
use crate::codegen::contents::Contents;
use crate::llvm::ir::{Class, Ctx, Slot, Val};

/// The calls that one function makes, each with the intrinsic's name after `llvm.coro.`.
struct Coroutine<'a, 'ctx> {
    function: Val<'ctx>,
    calls: Map<Val<'ctx>, &'a str>,
    /// The same calls, in a fixed order.
    order: Vec<Val<'ctx>>,
}

pub(super) fn check(contents: &Contents<'_>) -> Check {
    let (mut coroutines, mut indices) = (Vec::new(), Map::default());
    for intrinsic in &contents.intrinsics {
        let Some(name) = intrinsic.name.strip_prefix("coro.") else {
            continue;
        };
        for call in intrinsic.calls() {
            check_constants(name, call).map_err(|problem| misuse(call, name, problem))?;
            if belongs_to(name, Caller::Anyone) {
                continue;
            }
            let function = call.enclosing_function();
            let index = *indices.entry(function).or_insert(coroutines.len());
            if index == coroutines.len() {
                coroutines.push(Coroutine {
                    function,
                    calls: Map::default(),
                    order: Vec::new(),
                });
            }
            coroutines[index].calls.insert(call, name);
            coroutines[index].order.push(call);
        }
    }
    coroutines.iter().try_for_each(Coroutine::check)
}

/// `name` is what follows `llvm.coro.`.
fn properties(name: &str) -> Vec<Property> {
    intrinsic::listed_properties(&format!("coro.{name}")).collect()
}

fn belongs_to(name: &str, caller: Caller) -> bool {
    properties(name).contains(&Property::Coroutine(caller))
}

fn misuse(call: Val<'_>, name: &str, problem: &str) -> String {
    located(call, &format!("`@llvm.coro.{name}` {problem}"))
}

fn require(holds: bool, problem: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(problem)
}

fn argument(call: Val<'_>, index: usize) -> Val<'_> {
    (call.operand(index)).expect("the verifier has checked the intrinsic's type")
}

/// Checks the arguments that LLVM reads while it compiles.
fn check_constants(name: &str, call: Val<'_>) -> Result<(), &'static str> {
    let integer = |index| argument(call, index).integer();
    let is_alignment = |index| integer(index).is_some_and(|it| it.count_ones() <= 1);
    match name {
        "id" => {
            require(
                is_alignment(0),
                "needs a constant power of two, or 0, as its alignment",
            )?;
            let (promise, owner) = (argument(call, 1), argument(call, 2));
            let is_slot = promise.class() == Class::Instruction(InstructionOpcode::Alloca)
                && promise.operand(0).and_then(Val::integer).is_some();
            require(
                promise.is_null() || is_slot,
                "needs `null` or an `alloca` of fixed size as its promise",
            )?;
            require(
                (owner.is_null() || owner == call.enclosing_function())
                    && argument(call, 3).is_null(),
                "needs `null` as its last two arguments",
            )
        }
        "promise" => require(
            is_alignment(1) && integer(2).is_some(),
            "needs a constant power of two as its alignment, and a constant direction",
        ),
        "alloca.alloc" => require(
            is_alignment(1),
            "needs a constant power of two as its alignment",
        ),
        "id.retcon" | "id.retcon.once" => require(
            integer(0).is_some() && is_alignment(1),
            "needs a constant size, and a constant power of two as its alignment",
        ),
        "suspend" | "end" => require(
            integer(1).is_some(),
            "needs `true` or `false` as its second argument",
        ),
        "await.suspend.bool" | "await.suspend.handle" | "await.suspend.void" => {
            let (wrapper, pointer) = (argument(call, 2), argument(call, 0).ty());
            let result = if name.ends_with("handle") {
                pointer
            } else {
                call.ty()
            };
            require(
                wrapper.is_function()
                    && wrapper.value_type() == result.function(&[pointer; 2], false),
                "needs a wrapper function that takes two pointers and has the matching result",
            )
        }
        _ => require(
            (properties(name).iter()).any(|it| matches!(it, Property::Coroutine(_))),
            "cannot be compiled; use a coroutine of `@llvm.coro.id` or `@llvm.coro.id.retcon`",
        ),
    }
}

impl<'ctx> Coroutine<'_, 'ctx> {
    fn check(&self) -> Check {
        let id = self.only("id", |name| {
            properties(name).contains(&Property::IdentifiesCoroutine)
        })?;
        let begin = self.only("begin", |name| name == "begin")?;
        let is_switched = self.calls[&id] == "id";
        let presplit = Ctx::attribute_kind("presplitcoroutine").expect("every LLVM has it");
        if is_switched && self.function.attribute(Slot::Function, presplit).is_none() {
            return Err(misuse(
                id,
                "id",
                "needs the attribute `presplitcoroutine` on its function",
            ));
        }
        let before_begin = self.reachable(Some(begin));
        if !self.reachable(None).contains(&begin) {
            return Err(misuse(begin, "begin", "is never reached"));
        }
        let own = if is_switched {
            Caller::SwitchedResume
        } else {
            Caller::ReturnedContinuation
        };
        self.order.iter().try_for_each(|&call| {
            let name = self.calls[&call];
            let may_come_first = properties(name).contains(&Property::BeforeCoroutineBegins);
            require(
                belongs_to(name, Caller::AnyCoroutine) || belongs_to(name, own),
                "belongs to another kind of coroutine",
            )
            .and(require(
                may_come_first || !before_begin.contains(&call),
                "must come after `@llvm.coro.begin` on every path",
            ))
            .and_then(|()| self.check_tokens(name, call, id))
            .map_err(|problem| misuse(call, name, problem))
        })
    }

    /// The one call of an intrinsic whose name passes `is_wanted`.
    fn only(&self, shown: &str, is_wanted: fn(&str) -> bool) -> Result<Val<'ctx>, String> {
        let mut calls = (self.order.iter()).filter(|call| is_wanted(self.calls[call]));
        match (calls.next(), calls.next()) {
            (Some(&call), None) => Ok(call),
            _ => Err(misuse(
                self.order[0],
                self.calls[&self.order[0]],
                &format!(
                    "belongs in a `presplitcoroutine` function, with exactly one call of `@llvm.coro.{shown}`"
                ),
            )),
        }
    }

    /// Checks where a call's tokens come from and go to.
    fn check_tokens(&self, name: &str, call: Val<'ctx>, id: Val<'ctx>) -> Result<(), &'static str> {
        let is = |value: Val<'ctx>, name| self.calls.get(&value) == Some(&name);
        let first = || argument(call, 0);
        match name {
            "alloc" | "begin" => require(first() == id, "needs the token of `@llvm.coro.id`"),
            "free" => require(
                first() == id || first().is_constant(),
                "needs the token of `@llvm.coro.id`",
            ),
            "alloca.free" | "alloca.get" => require(
                is(first(), "alloca.alloc"),
                "needs the token of `@llvm.coro.alloca.alloc`",
            ),
            "suspend" => require(
                first().is_constant() || is(first(), "save"),
                "needs `none` or the token of `@llvm.coro.save`",
            ),
            "save" => require(
                call.users().count() <= 1 && call.users().all(|user| is(user, "suspend")),
                "gives its token to one `@llvm.coro.suspend` at most",
            ),
            "end" => require(
                argument(call, 2).is_constant() || is(argument(call, 2), "end.results"),
                "needs `none` or the token of `@llvm.coro.end.results`",
            ),
            _ => Ok(()),
        }
    }

    /// The calls that a path from the entry reaches without passing `barrier`.
    fn reachable(&self, barrier: Option<Val<'ctx>>) -> Set<Val<'ctx>> {
        let mut pending: Vec<_> = self.function.entry_block().into_iter().collect();
        let (mut seen, mut calls) = (Set::default(), Set::default());
        while let Some(block) = pending.pop() {
            let open = block.instructions().take_while(|&it| Some(it) != barrier);
            calls.extend(open.filter(|it| self.calls.contains_key(it)));
            if barrier.and_then(Val::block) != Some(block) {
                pending.extend(block.targets().filter(|&target| seen.insert(target)));
            }
        }
        calls
    }
}
