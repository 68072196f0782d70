//! The constants in nodes, module flags, and the other named metadata that LLVM reads.

use ir_model::flag_behaviour::{APPEND, APPEND_UNIQUE, MAX, MIN, REQUIRE};
use ir_model::hash::Set;
use ir_model::typing::TypeSystem;
use ir_model::{FlagValue, Metadata, Value};

use super::attachment::{Requirement, needs};
use super::checker::Checker;

impl<'a> Checker<'a> {
    pub(super) fn named_metadata(&mut self) {
        let tables = self.tables;
        for operand in tables.nodes.iter().flat_map(|(_, node)| &node.operands) {
            // Metadata may name intrinsics, which other constants may not.
            if let Metadata::Value(value) = operand {
                match self.global(value) {
                    Some(global) => self.global_fits(value, global),
                    None => self.constant(value),
                };
            }
        }
        let mut flags = Set::default();
        for named in &tables.named_metadata {
            for &id in &named.nodes {
                let Some(node) = self.node(id) else { continue };
                let span = tables.nodes[id].span;
                let requirement = match named.name.as_slice() {
                    b"llvm.ident" | b"llvm.commandline" | b"llvm.dependent-libraries" => needs(
                        matches!(node, [Metadata::String(_)]),
                        "must hold exactly one string",
                    ),
                    b"llvm.linker.options" => needs(
                        node.iter()
                            .all(|option| matches!(option, Metadata::String(_))),
                        "must hold only strings",
                    ),
                    b"llvm.module.flags" => self.flag(node, &mut flags),
                    _ => break,
                };
                if let Err(problem) = requirement {
                    self.error_once(
                        span,
                        format!("this member of `!{}` {problem}", named.name.escape_ascii()),
                    );
                }
            }
        }
    }

    fn flag_value(&self, name: &[u8], value: &Metadata) -> Requirement {
        let Some(kind) = FlagValue::of(name) else {
            return Ok(());
        };
        // A constant expression may have an integer type, but is no `ConstantInt`.
        let is_integer = matches!(value, Metadata::Value(operand)
            if self.types.shape(operand.ty).may_be_int()
                && matches!(operand.value, Value::Int(_) | Value::Bool(_) | Value::Zero | Value::Splice(_) | Value::Error));
        match kind {
            FlagValue::String => needs(
                matches!(value, Metadata::String(_)),
                "must have a string as its value",
            ),
            _ if !is_integer => Err("must have an integer as its value"),
            FlagValue::Integer => Ok(()),
            FlagValue::UpTo(last) => needs(
                self.integer(value).is_some_and(|number| number <= last),
                "has a value that LLVM does not define for this flag",
            ),
        }
    }

    fn flag(&self, node: &'a [Metadata], seen: &mut Set<&'a [u8]>) -> Requirement {
        let [behaviour, name, value] = node else {
            return Err("must have three operands: a behaviour, a name and a value");
        };
        let behaviour = self
            .integer(behaviour)
            .filter(|behaviour| (1..=MIN).contains(behaviour));
        let behaviour = behaviour.ok_or("must start with a behaviour, an integer from 1 to 8")?;
        let Metadata::String(name) = name else {
            return Err("must have a string as its name");
        };
        needs(
            behaviour == REQUIRE || seen.insert(name),
            "has the name of an earlier one",
        )?;
        self.flag_value(name, value)?;
        match (behaviour, name.as_slice()) {
            (REQUIRE, _) => needs(
                self.is_node(value, |_, pair| matches!(pair, [Metadata::String(_), _])),
                "must require a pair of a name and a value",
            ),
            (MAX | MIN, _) => needs(
                self.integer(value).is_some(),
                "must have an integer as its value",
            ),
            (APPEND | APPEND_UNIQUE, _) | (_, b"CG Profile") => needs(
                matches!(value, Metadata::Node(_)),
                "must have a node as its value",
            ),
            _ => Ok(()),
        }
    }
}
