//! Arrays of plain numbers, packed as they are read so that a megabyte of them costs little.

use ir_model::{Bytes, Count, FloatKind, Int, Type, TypeId, Value};

use super::Parser;
use crate::lex::{Kind, Token, float, literal};

/// Shorter arrays keep an operand for each element.
const SHORTEST: u64 = 64;

impl Parser<'_> {
    /// Reads the rest of an array after its `[`, if it needs no operands. Otherwise reads nothing,
    /// and leaves any mistake to the general rule.
    pub(super) fn plain_array(&mut self, ty: TypeId) -> Option<Value> {
        let Type::Array {
            len: Count::Known(len),
            element,
        } = self.module.tables.types[ty]
        else {
            return None;
        };
        if len == 0 && self.eat(Kind::CloseSquare) {
            // That is what LLVM's parser makes of `[]`.
            return Some(Value::Poison);
        }
        let (bits, float) = match self.module.tables.types[element] {
            _ if len < SHORTEST => return None,
            Type::Int(bits @ (8 | 16 | 32 | 64)) => (bits, None),
            Type::Float(kind @ (FloatKind::Float | FloatKind::Double)) => (kind.bits(), Some(kind)),
            _ => return None,
        };
        let word = self.spell(element);
        let mut bytes = Bytes::new();
        let mut rest = &self.tokens[self.at..];
        while let [ty, number, separator, tail @ ..] = rest
            && self.slice(ty.span) == word.as_bytes()
        {
            let value = self.element_bits(number, float)?.to_le_bytes();
            match bits {
                8 => bytes.push(value[0]),
                _ => bytes.extend_from_slice(&value[..bits as usize / 8]),
            }
            rest = tail;
            match separator.kind {
                Kind::Comma => {}
                Kind::CloseSquare => {
                    self.seek(self.tokens.len() - rest.len());
                    return Some(Value::Data { element, bytes });
                }
                _ => break,
            }
        }
        None
    }

    fn element_bits(&self, token: &Token, float: Option<FloatKind>) -> Option<u64> {
        let text = self.slice(token.span);
        match (token.kind, float) {
            (Kind::Int, None) => match literal::int(text) {
                Ok(Int::Small(value)) => Some(value as u64),
                _ => None,
            },
            (Kind::Float, Some(kind)) => {
                Some(float::value(text, Some(kind)).ok()?.exactly(kind)? as u64)
            }
            _ => None,
        }
    }
}
