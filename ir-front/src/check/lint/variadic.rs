//! Variadic arguments that lack C's default promotions.

use ir_model::attribute::Property;
use ir_model::{Detail, FloatKind, Global, Instruction, Operand, Type, Value, convention};

use super::{Linter, callee};
use crate::analysis::cfg::has_repetition;
use crate::analysis::signed;

impl<'a> Linter<'a> {
    /// C widens a variadic `float` to `double` and a small integer to `int`, and its functions read them so.
    pub(super) fn variadic_arguments(&mut self, instruction: &Instruction) {
        let (Some(global), Detail::Call(call)) =
            (callee(self.tables, instruction), &instruction.head.detail)
        else {
            return;
        };
        let Type::Function {
            params,
            variadic: true,
            ..
        } = &self.types[global.ty]
        else {
            return;
        };
        let arguments = call.split(&instruction.operands).arguments;
        let is_c = global
            .function()
            .is_some_and(|function| !function.defined && function.convention == convention::C);
        // `(...)` alone declares a function that has no prototype, whose parameters are unknown.
        if !is_c
            || global.name.is_reserved()
            || params.is_empty()
            || arguments.len() <= params.len()
            || has_repetition(arguments)
            || self.mistakes.any_within(instruction.whole)
        {
            return;
        }
        let is_small = |argument: &Operand| matches!(self.types[argument.ty], Type::Int(..32));
        let format = (arguments.iter().any(is_small))
            .then(|| self.format_string(global, &arguments[params.len() - 1]))
            .flatten();
        let mut widths = format
            .and_then(integer_widths)
            .unwrap_or_default()
            .into_iter();
        for (index, argument) in arguments.iter().enumerate().skip(params.len()) {
            let (promoted, cast) = match (&self.types[argument.ty], widths.next().flatten()) {
                (Type::Float(FloatKind::Half | FloatKind::BFloat | FloatKind::Float), _) => {
                    ("double", "`fpext`")
                }
                // The bits above a small integer are undefined, which matters only if they are read.
                (&Type::Int(bits), Some(read)) if bits < read => {
                    let mut attributes = call.attributes.params.get(index).into_iter().flatten();
                    let is_extended = attributes.any(|it| it.has(Property::Extends));
                    // LLVM loads a literal into a whole register.
                    let is_literal = matches!(argument.value, Value::Bool(_))
                        || signed(self.types, argument) >= Some(0);
                    if is_extended || is_literal {
                        continue;
                    }
                    ("i32", "`sext` or `zext`")
                }
                _ => continue,
            };
            let (name, found) = (&global.name, self.types.spell(argument.ty));
            let message = format!(
                "C promotes a variadic `{found}` to `{promoted}`, so `@{name}` will misread this; widen it with {cast}"
            );
            self.report(argument.type_span, message);
        }
    }

    /// The text of the last fixed argument, if the callee is one of C's `printf`s and the text is constant.
    fn format_string(&self, callee: &Global, last: &Operand) -> Option<&'a [u8]> {
        let (
            b"printf" | b"fprintf" | b"dprintf" | b"sprintf" | b"snprintf" | b"asprintf",
            Value::Global(id),
        ) = (callee.name.text()?, &last.value)
        else {
            return None;
        };
        let format = self.tables.globals[*id]
            .variable()
            .filter(|it| it.constant)?;
        match &format.initializer.as_ref()?.value {
            Value::String(text) => text.split(|&byte| byte == 0).next(),
            _ => None,
        }
    }
}

/// For each argument that a `printf` format reads, how many bits of an `int` it uses, if it is an integer.
/// None if the format is malformed or numbers its arguments.
fn integer_widths(format: &[u8]) -> Option<Vec<Option<u32>>> {
    let (mut bytes, mut widths) = (format.iter(), Vec::new());
    while bytes.any(|&byte| byte == b'%') {
        let mut bits = 32;
        loop {
            match bytes.next()? {
                b'0'..=b'9' | b'-' | b'+' | b' ' | b'#' | b'\'' | b'.' => {}
                b'l' | b'L' | b'j' | b'z' | b't' => {}
                b'h' => bits /= 2,
                b'*' => widths.push(Some(32)),
                b'%' => break,
                conversion => {
                    widths.push(match conversion {
                        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => Some(bits),
                        b'c' => Some(8),
                        _ if b"aAeEfFgGnps".contains(conversion) => None,
                        _ => return None,
                    });
                    break;
                }
            }
        }
    }
    Some(widths)
}
