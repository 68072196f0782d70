//! Advice for what people write out of habit from other languages or older versions of LLVM.

use super::Parser;
use crate::lex::Kind;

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
        "jmp" | "jump" | "goto" | "branch" | "if" => "write `br`",
        "gep" => "write `getelementptr`",
        "cast" => "name the conversion: `trunc`, `zext`, `sext`, `sitofp`, `bitcast` and so on",
        "mov" | "copy" => "a value is never copied, so use it where it is needed",
        "alloc" => "write `alloca`",
        "malloc" | "free" => "declare the C function and `call` it",
        _ => return None,
    })
}

impl Parser<'_> {
    /// What to add to a message about the current token, if it is no token of IR.
    pub(super) fn stray_advice(&self) -> &'static str {
        if !self.at(Kind::Stray) {
            return "";
        }
        match self.slice(self.token.span) {
            b"/" => "; a comment starts with `;`",
            b"'" => "; a character is written as its code, and a string as `c\"…\"`",
            b"%" => "; a name follows its `%` with no space, and needs quotes unless it is ASCII",
            [b'#', _, ..] => "; Rust is spliced only into IR that is written as tokens",
            [0x80..=0xFF, ..] => "; outside comments and quotes, IR is ASCII",
            [b'0'..=b'9', ..] | [b'.' | b'+' | b'-', b'0'..=b'9' | b'.', ..] => {
                "; numbers are written as `15`, `-15`, `u0xF`, `1.5` or `1.0e5`"
            }
            _ => "",
        }
    }
}
