//! Advice for what people write out of habit from other languages or older versions of LLVM.

use ir_model::TypeId;

use super::types::primitive;
use super::{Parsed, Parser};
use crate::lex::{Kind, Token};
use crate::source::Span;

/// The type that a word of C or Rust stands for.
pub(super) fn foreign_type(word: &str) -> Option<&'static str> {
    Some(match word {
        "bool" | "boolean" => "i1",
        "char" | "byte" | "sbyte" | "ubyte" | "u8" | "int8" | "int8_t" | "uint8_t" => "i8",
        "short" | "ushort" | "u16" | "int16" | "int16_t" | "uint16_t" => "i16",
        "int" | "uint" | "unsigned" | "u32" | "int32" | "int32_t" | "uint32_t" => "i32",
        "long" | "ulong" | "u64" | "usize" | "isize" | "size_t" | "int64" | "int64_t"
        | "uint64_t" => "i64",
        "u128" => "i128",
        "f16" => "half",
        "f32" => "float",
        "f64" => "double",
        "f128" => "fp128",
        "pointer" | "string" | "str" => "ptr",
        "x86_mmx" => "<1 x i64>",
        _ => return None,
    })
}

/// What to write for an instruction that LLVM does not have.
pub(super) fn foreign_opcode(word: &str) -> Option<&'static str> {
    Some(match word {
        "div" | "idiv" => "write `sdiv` (signed), `udiv` (unsigned) or `fdiv`",
        "mod" | "rem" | "smod" | "umod" | "fmod" => {
            "write `srem` (signed), `urem` (unsigned) or `frem`"
        }
        "shr" | "sar" => "write `ashr` (signed) or `lshr` (unsigned)",
        "cmp" => "write `icmp` or `fcmp`",
        "imul" | "smul" | "umul" => "write `mul`, which serves signed and unsigned integers",
        "neg" => "subtract from zero, as in `sub i32 0, %x`, or write `fneg`",
        "not" => "flip every bit, as in `xor i32 %x, -1`",
        "inc" | "dec" => "write `add` or `sub` with 1",
        "return" => "write `ret`",
        "jmp" | "jump" | "goto" | "branch" => "write `br`",
        "if" => "an `if` has no value, so assign to a `var` in its arms, or write `select`",
        "gep" => "write `getelementptr`",
        "cast" => "name the conversion: `trunc`, `zext`, `sext`, `sitofp`, `bitcast` and so on",
        "mov" | "copy" => "a value is never copied, so use it where it is needed",
        "alloc" => "write `alloca`",
        "malloc" | "free" => "declare the C function and `call` it",
        _ => return None,
    })
}

/// The opcode that an operator of C or Rust stands for.
fn foreign_operator(operator: &[u8]) -> Option<&'static str> {
    Some(match operator {
        b"+" => "add",
        b"-" => "sub",
        b"*" => "mul",
        b"/" => "sdiv",
        b"%" => "srem",
        b"&" => "and",
        b"|" => "or",
        b"^" => "xor",
        _ => return None,
    })
}

impl Parser<'_> {
    /// What to add to a message about a value or a type that stands right after `%name =`.
    pub(super) fn missing_opcode_advice(&self) -> String {
        let [first, second, third] = [0, 1, 2].map(|ahead| self.peek(ahead));
        let opens =
            |name: Token, next: Token| name.kind == Kind::Global && next.kind == Kind::OpenParen;
        if let Some(opcode) =
            foreign_operator(self.slice(second.span)).filter(|_| first.kind != Kind::Word)
        {
            let [left, right] = [first, third].map(|operand| self.quote(operand.span));
            format!(
                "; IR has no operators, so write an instruction such as `{opcode} i32 {left}, {right}`"
            )
        } else if opens(first, second) || opens(second, third) || second.kind == Kind::OpenParen {
            "; a function is called with `call`, as in `call i32 @f(i32 1)`".to_owned()
        } else {
            ": only an instruction's result gets a name, so use this value where it is needed, or declare a `var`"
                .to_owned()
        }
    }

    /// Reports an instruction that stands where a value should. Its opcode is this far ahead.
    pub(super) fn nested_instruction<T>(&mut self, ahead: usize) -> Parsed<T> {
        let (word, span) = (self.peek_word(ahead), self.peek(ahead).span);
        self.seek(self.at + ahead + 1);
        let message = format!(
            "`{word}` cannot stand inside another instruction; compute it on a line of its own, `%name = {word} …`"
        );
        self.fail(span, message)
    }

    /// Reports `i8[4]`, whose `[` is the current token.
    pub(super) fn postfix_array(&mut self, first: Span) -> TypeId {
        let (element, len) = (self.quote(self.since(first)), self.quote(self.peek(1).span));
        self.seek(self.at + 3);
        self.error(
            self.since(first),
            format!("an array type is written `[{len} x {element}]`"),
        );
        TypeId::UNKNOWN
    }

    /// Reads the `(` after a function's name. If it is missing, as in `@sumi32 %a)`, the name is uncertain,
    /// so uses of `@sum` and `@sumi32` are not reported as undefined.
    pub(super) fn open_after_name(&mut self) -> Parsed {
        let name = self.tokens[self.at.saturating_sub(1)];
        if !self.at(Kind::OpenParen) && name.kind == Kind::Global {
            let Span { start, end } = name.span;
            let is_type = |&cut: &u32| {
                str::from_utf8(self.slice(Span { start: cut, end }))
                    .is_ok_and(|word| primitive(word).is_some())
            };
            let cut = (start + 2..end).rev().take("double".len()).find(is_type);
            self.mark_global_unparsed(name);
            self.mark_global_unparsed(Token {
                span: Span {
                    start,
                    end: cut.unwrap_or(end),
                },
                ..name
            });
        }
        self.expect(Kind::OpenParen).map(drop)
    }

    /// What to add to a message about the current token, if it is no token of IR.
    pub(super) fn stray_advice(&self) -> &'static str {
        if self.at(Kind::RepeatOpen) {
            return "; a repetition stands only in a list, so repeat instructions with a loop in Rust";
        } else if !self.at(Kind::Stray) {
            return "";
        }
        match self.slice(self.token.span) {
            b"/" | b"#" => "; a comment starts with `;`",
            b"'" => "; a character is written as its code, and a string as `c\"…\"`",
            b"%" => "; a name follows its `%` with no space",
            [b'%' | b'@', _, ..] => "; a name that is not ASCII needs quotes, as in `%\"é\"`",
            [b'.', ..] if self.follows(Kind::Splice) => {
                "; splice an expression in braces, as in `#{a.b}`"
            }
            [b'#', _, ..] => "; Rust is spliced only into IR that is written as tokens",
            [0xE2, 0x80, 0x9C..=0x9F, ..] => "; write a straight quote, `\"`",
            [0xE2, 0x80, 0x90..=0x95, ..] | [0xE2, 0x88, 0x92, ..] => "; write a plain minus, `-`",
            [0x80..=0xFF, ..] => "; outside comments and quotes, IR is ASCII",
            [b'0'..=b'9', ..] | [b'.' | b'+' | b'-', b'0'..=b'9' | b'.', ..] => {
                "; numbers are written as `15`, `-15`, `u0xF`, `1.5` or `1.0e5`"
            }
            _ => "",
        }
    }
}
