//! The rules for all globals, and those for variables.

use ir_model::keyword::Keyword;
use ir_model::typing::{Shape, TypeSystem};
use ir_model::{
    DllStorage, Global, GlobalKind, Int, Linkage, Operand, TypeId, Value, Variable, Visibility,
};

use super::checker::Checker;
use crate::types::parts;

impl Checker<'_> {
    pub(super) fn globals(&mut self) {
        for &id in &self.tables.order {
            let global = &self.tables.globals[id];
            match &global.kind {
                GlobalKind::Undefined => continue,
                GlobalKind::Function(function) => self.function(global, function),
                GlobalKind::Variable(variable) => self.variable(global, variable),
                GlobalKind::Alias(target) => self.alias(global, target),
                GlobalKind::IFunc(resolver) => self.ifunc(resolver),
            }
            self.linkage(global);
            self.symbol(global);
            self.global_attachments(global);
        }
        self.alias_cycles();
    }

    fn linkage(&mut self, global: &Global) {
        use Linkage::*;
        let linkage = global.symbol.linkage;
        let (fits, what) = match (&global.kind, linkage) {
            _ if is_declaration(global) => {
                (matches!(linkage, External | ExternWeak), "a declaration")
            }
            (_, ExternWeak) => (false, "a definition"),
            (GlobalKind::Variable(_), Appending) => (
                matches!(
                    self.types.shape(global.ty),
                    Shape::Array { .. } | Shape::Unknown
                ),
                "a variable that is no array",
            ),
            (GlobalKind::Variable(_), _) => return,
            (GlobalKind::IFunc(_), AvailableExternally) => (false, "an ifunc"),
            _ => (
                !matches!(linkage, Common | Appending),
                "anything but a variable",
            ),
        };
        if !fits {
            self.error_once(
                global.span,
                format!("{what} cannot have `{}` linkage", linkage.keyword()),
            );
        }
    }

    fn symbol(&mut self, global: &Global) {
        let Global { symbol, span, .. } = global;
        let is_local = symbol.linkage.is_local();
        let is_visible = symbol.visibility == Visibility::Default;
        let is_elsewhere = is_declaration(global) || symbol.linkage == Linkage::AvailableExternally;
        let conflict = match symbol.dll_storage {
            _ if is_local && !is_visible => {
                "a `private` or `internal` global cannot be `hidden` or `protected`"
            }
            DllStorage::Import | DllStorage::Export if is_local => {
                "a `private` or `internal` global cannot be `dllimport` or `dllexport`"
            }
            DllStorage::Export if symbol.visibility == Visibility::Hidden => {
                "a `dllexport` global cannot be `hidden`"
            }
            DllStorage::Import if !is_visible => {
                "a `dllimport` global cannot be `hidden` or `protected`"
            }
            DllStorage::Import if symbol.dso_local => "a `dllimport` global cannot be `dso_local`",
            DllStorage::Import if !is_elsewhere => "a `dllimport` global cannot be defined here",
            _ if is_elsewhere && symbol.comdat.is_some() => {
                "a global that is defined elsewhere cannot be in a comdat"
            }
            _ => return,
        };
        self.error_once(*span, conflict);
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        let Global { ty, span, .. } = *global;
        let shape = self.types.shape(ty);
        let storable = (shape.is_value() || shape == Shape::OpaqueStruct)
            && !matches!(shape, Shape::Token | Shape::Special);
        let sized = variable.initializer.is_none() || self.types.is_sized(ty);
        if !storable || !sized || self.types.is_scalable(ty) {
            let message = format!(
                "a variable needs a type of fixed size, but this is `{}`",
                self.types.spell(ty)
            );
            let initializer = variable.initializer.as_ref();
            return self.error_once(initializer.map_or(span, |it| it.type_span), message);
        }
        let Some(initializer) = &variable.initializer else {
            return;
        };
        if self.constant(initializer) && is_special_array(global) {
            self.special_array(global, initializer);
        }
        if global.symbol.linkage == Linkage::Common {
            self.require(
                may_be_zero(initializer),
                initializer.span,
                "a `common` variable must start as zero",
            );
            self.require(
                !variable.constant,
                span,
                "a `common` variable cannot be `constant`",
            );
            self.require(
                global.symbol.comdat.is_none(),
                span,
                "a `common` variable cannot be in a comdat",
            );
        }
    }

    /// Checks one of the arrays that [`is_special_array`] knows.
    fn special_array(&mut self, global: &Global, initializer: &Operand) {
        let name = &global.name;
        if global.symbol.linkage != Linkage::Appending {
            return self.error_once(
                global.span,
                format!("`@{name}` must have `appending` linkage"),
            );
        }
        let Shape::Array { element, .. } = self.types.shape(global.ty) else {
            return;
        };
        let is_pointer = |ty| self.types.shape(ty).may_be_pointer();
        let (fits, members) = if name.text().is_some_and(|name| name.ends_with(b"used")) {
            let is_named = |member: &Operand| match member.value {
                Value::Global(id) => self.tables.globals[id].name.text().is_some(),
                _ => matches!(member.value, Value::Expression(_) | Value::Error),
            };
            let listed = matches!(initializer.value, Value::Aggregate(..))
                && initializer.value.parts().iter().all(is_named);
            (is_pointer(element) && listed, "pointers to named globals")
        } else {
            let fits = match *parts(&self.types, element) {
                [TypeId::I32, function, data] => is_pointer(function) && is_pointer(data),
                _ => false,
            };
            (
                fits,
                "`{ i32, ptr, ptr }`: a priority, a function and its data",
            )
        };
        if !fits && !self.types.is_unresolved(element) {
            self.error_once(
                initializer.type_span,
                format!("`@{name}` must be an array of {members}"),
            );
        }
    }
}

/// Whether a global is one of LLVM's special arrays, such as `@llvm.global_ctors`.
pub fn is_special_array(global: &Global) -> bool {
    matches!(
        global.name.text(),
        Some(b"llvm.used" | b"llvm.compiler.used" | b"llvm.global_ctors" | b"llvm.global_dtors")
    )
}

pub fn is_declaration(global: &Global) -> bool {
    match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer.is_none(),
        _ => global.function().is_some_and(|function| !function.defined),
    }
}

fn may_be_zero(constant: &Operand) -> bool {
    match &constant.value {
        Value::Int(value) => *value == Int::Small(0),
        Value::Bool(truth) => !truth,
        Value::Float(float) => float.bits == 0,
        Value::String(bytes) | Value::Data { bytes, .. } => bytes.iter().all(|&byte| byte == 0),
        Value::Global(_) | Value::Undef | Value::Poison => false,
        Value::Expression(_) => true,
        other => other.parts().iter().all(may_be_zero),
    }
}
