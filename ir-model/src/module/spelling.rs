//! Names, strings and types as IR spells them.

use std::fmt::{self, Display, Formatter, Write};

use super::{Count, Fields, Name, Type, TypeId, Types};
use crate::keyword::Keyword;

/// Where the spelling of a type is cut short. Aliases can make it exponentially longer than its text.
const LONGEST_TYPE: usize = 1000;

/// Whether a byte may stand in a name without quotes.
#[inline(always)]
pub const fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_')
}

/// Displays bytes as a string literal, quotes included.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let escape = |out: &mut Formatter<'_>, bytes: &[u8]| {
            bytes
                .iter()
                .try_for_each(|byte| write!(out, "\\{byte:02X}"))
        };
        out.write_char('"')?;
        for chunk in self.0.utf8_chunks() {
            for letter in chunk.valid().chars() {
                if letter.is_control() || matches!(letter, '"' | '\\') {
                    escape(out, letter.encode_utf8(&mut [0; 4]).as_bytes())?;
                } else {
                    out.write_char(letter)?;
                }
            }
            escape(out, chunk.invalid())?;
        }
        out.write_char('"')
    }
}

impl Name {
    /// Whether it is one of the names that LLVM keeps for itself.
    pub fn is_reserved(&self) -> bool {
        matches!(self, Self::Text(text) if text.starts_with(b"llvm."))
    }

    /// The bytes of a name that is neither a number nor a splice.
    pub fn text(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// The name without its sigil, in quotes if it needs them.
impl Display for Name {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => {
                let plain = text.first().is_some_and(|first| !first.is_ascii_digit())
                    && text.iter().all(|&byte| is_name_byte(byte));
                match plain {
                    true => text.escape_ascii().fmt(out),
                    false => Quoted(text).fmt(out),
                }
            }
            Self::Number(number) => number.fmt(out),
            Self::Splice(_) => out.write_str("#name"),
        }
    }
}

impl Display for Count {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(count) => count.fmt(out),
            Self::Splice(_) => out.write_str("#n"),
        }
    }
}

impl Types {
    /// A type as LLVM prints it, for a message: a very long one is cut short.
    pub fn spell(&self, ty: TypeId) -> String {
        let mut out = String::new();
        if self.write(&mut out, ty).is_err() {
            out.push('…');
        }
        out
    }

    fn write(&self, out: &mut String, ty: TypeId) -> fmt::Result {
        if out.len() > LONGEST_TYPE {
            return Err(fmt::Error);
        }
        match &self[ty] {
            Type::Void => out.write_str("void"),
            Type::Label => out.write_str("label"),
            Type::Token => out.write_str("token"),
            Type::Metadata => out.write_str("metadata"),
            Type::Amx => out.write_str("x86_amx"),
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::Byte(bits) => write!(out, "b{bits}"),
            Type::Float(kind) => out.write_str(kind.keyword()),
            Type::Pointer(0) => out.write_str("ptr"),
            Type::Pointer(space) => write!(out, "ptr addrspace({space})"),
            Type::Array { len, element } => {
                self.write_list(out, &format!("[{len} x "), &[*element], "]")
            }
            Type::Vector {
                len,
                scalable,
                element,
            } => {
                let scale = if *scalable { "vscale x " } else { "" };
                self.write_list(out, &format!("<{scale}{len} x "), &[*element], ">")
            }
            Type::Struct(Fields { types, packed }) => match (types.is_empty(), packed) {
                (true, false) => out.write_str("{}"),
                (true, true) => out.write_str("<{}>"),
                (false, false) => self.write_list(out, "{ ", types, " }"),
                (false, true) => self.write_list(out, "<{ ", types, " }>"),
            },
            Type::Named(id) => write!(out, "%{}", self.structs[*id].name),
            Type::Function {
                result,
                params,
                variadic,
            } => {
                self.write(out, *result)?;
                let close = match (variadic, params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                };
                self.write_list(out, " (", params, close)
            }
            Type::Splice(_) => out.write_str("#ty"),
            Type::Repeat(types) => self.write_list(out, "#(", types, "),*"),
            Type::Infer | Type::Unknown => out.write_str("_"),
        }
    }

    fn write_list(
        &self,
        out: &mut String,
        open: &str,
        types: &[TypeId],
        close: &str,
    ) -> fmt::Result {
        out.push_str(open);
        for (index, &ty) in types.iter().enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            self.write(out, ty)?;
        }
        out.write_str(close)
    }
}
