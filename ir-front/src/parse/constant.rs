//! Constants: literals, aggregates and constant expressions.

use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::{Brackets, Count, Expression, Int, Operand, Type, TypeId, Value};

use super::operand::Allowed;
use super::{Parsed, Parser};
use crate::lex::{Kind, float};
use crate::source::Span;

/// The constants that are one word.
const WORDS: [&str; 7] = [
    "true",
    "false",
    "null",
    "none",
    "undef",
    "poison",
    "zeroinitializer",
];

/// Whether a word that is no opcode starts a constant.
pub(super) fn starts_constant(word: &str) -> bool {
    WORDS.contains(&word)
        || matches!(
            word,
            "c" | "splat" | "blockaddress" | "ptrauth" | "no_cfi" | "dso_local_equivalent" | "asm"
        )
}

impl Parser<'_> {
    /// Reads a value that is neither a name nor a splice.
    pub(super) fn literal(&mut self, ty: TypeId, allow: Allowed) -> Parsed<Value> {
        match self.token.kind {
            Kind::Int => self.int().map(|int| Value::Int(self.wrapped(int, ty))),
            Kind::Float => self.float_of(ty),
            Kind::OpenSquare | Kind::OpenAngle | Kind::OpenBrace => {
                self.nested(|parser| parser.aggregate(ty))
            }
            Kind::Word if self.word == "splat" || self.opcode_at(0) => self.nested(Self::operation),
            Kind::Word => self.word_constant(ty, allow),
            Kind::OpenParen if self.opcode_at(1) => self.nested_instruction(1),
            Kind::String => {
                let span = self.bump().span;
                let text = self.quote(span);
                let message = match ty {
                    TypeId::PTR => format!(
                        "a string is no pointer; define it as `@text = constant [… x i8] c{text}`, and use `@text`"
                    ),
                    _ => format!("a string constant starts with `c`; write `c{text}`"),
                };
                self.error(span, message);
                Ok(Value::Error)
            }
            _ => self.expected(if ty == TypeId::LABEL {
                "a block, such as `%next`"
            } else {
                "a value"
            }),
        }
    }

    /// LLVM cuts a literal that is too wide for its type.
    fn wrapped(&self, int: Int, ty: TypeId) -> Int {
        match self.module.tables.types[ty] {
            Type::Int(bits) | Type::Byte(bits) if !int.fits(bits) => {
                Int::from_magnitude(false, int.words(bits))
            }
            _ => int,
        }
    }

    fn float_of(&mut self, ty: TypeId) -> Parsed<Value> {
        let first = self.bump().span;
        let mut text = self.slice(first).to_vec();
        if matches!(&text[1..], b"nan" | b"snan") {
            text.extend(self.payload(first)?);
        }
        let float = match self.module.tables.types[ty] {
            Type::Int(_) | Type::Byte(_) if text.starts_with(b"0x") => Err(format!(
                "`0x` starts a floating-point constant; for an integer, write `u{}`",
                self.quote(first)
            )),
            Type::Float(kind) => float::value(&text, Some(kind)),
            _ => float::value(&text, None),
        };
        float
            .map(Value::Float)
            .or_else(|message| self.fail(self.since(first), message))
    }

    /// Reads the `(0x1)` of `+nan(0x1)`, and gives its text.
    fn payload(&mut self, nan: Span) -> Parsed<Vec<u8>> {
        let digits = self.slice(self.peek(1).span);
        if !(self.at(Kind::OpenParen) && digits.starts_with(b"0x")) {
            let nan_text = self.quote(nan);
            let message = format!(
                "`{nan_text}` takes a hexadecimal payload, as in `{nan_text}(0x1)`; the usual NaN is `+qnan`"
            );
            return self.fail(nan, message);
        }
        self.parenthesised(|parser| parser.expect(Kind::Float))?;
        Ok([b"(", digits, b")"].concat())
    }

    fn word_constant(&mut self, ty: TypeId, allow: Allowed) -> Parsed<Value> {
        let value = match self.word {
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "null" => Value::Null,
            "none" => Value::None,
            "undef" => Value::Undef,
            "poison" => Value::Poison,
            "zeroinitializer" => Value::Zero,
            "c" if matches!(self.peek(1).kind, Kind::String | Kind::Broken) => {
                return self.byte_string(ty);
            }
            "blockaddress" => return self.block_address(),
            word @ ("dso_local_equivalent" | "no_cfi") => {
                self.bump();
                return self.global().map(if word == "no_cfi" {
                    Value::NoCfi
                } else {
                    Value::DsoLocalEquivalent
                });
            }
            "ptrauth" => {
                let span = self.bump().span;
                self.refuse(span, "`ptrauth` constants");
                return self.skip_parentheses().map(|()| Value::Error);
            }
            "asm" => {
                return self.fail(
                    self.token.span,
                    "inline assembly is not a value; it can only be called",
                );
            }
            _ => return self.unknown_word(allow),
        };
        self.bump();
        Ok(value)
    }

    fn unknown_word(&mut self, allow: Allowed) -> Parsed<Value> {
        let word = self.word;
        if self.at_type_word() || self.at_boundary() || matches!(word, "to" | "align") {
            return self.expected("a value");
        }
        if super::flags::flag(word).is_some()
            && !self.peek(1).starts_line
            && self.peek(1).kind != Kind::Comma
        {
            return self.fail(
                self.token.span,
                format!("`{word}` comes right after the opcode, before the type"),
            );
        }
        let advice = match (word, self.nearest(WORDS)) {
            ("nullptr" | "nil", _) => "write `null`".to_owned(),
            ("inf" | "infinity", _) => "write `+inf` or `-inf`".to_owned(),
            ("nan" | "NaN" | "qnan", _) => "write `+qnan`".to_owned(),
            _ if self.sources.parameters.iter().any(|it| it == word) => {
                format!("the module's parameter is spliced as `#{word}`")
            }
            (_, Some(near)) => format!("did you mean `{near}`?"),
            _ if self.grammar != super::Grammar::Module => {
                format!(
                    "a Rust variable is written `#{word}`, a local `%{word}`, and a global `@{word}`"
                )
            }
            _ if allow == Allowed::Locals => {
                format!("a local is written `%{word}`, and a global `@{word}`")
            }
            _ => format!("a global is written `@{word}`"),
        };
        let span = self.bump().span;
        self.error(span, format!("expected a value, found `{word}`; {advice}"));
        match self.at(Kind::OpenParen) {
            true => self.skip_parentheses().map(|()| Value::Error),
            false => Ok(Value::Error),
        }
    }

    /// `c"…"`
    fn byte_string(&mut self, ty: TypeId) -> Parsed<Value> {
        let span = self.bump().span;
        let mut bytes = self.string()?;
        // Rust's lexer refuses `\00` in a `c"…"`, so in tokens the final NUL may be left out.
        if let Type::Array { len, .. } = self.module.tables.types[ty]
            && len == Count::Known(bytes.len() as u64 + 1)
            && self
                .sources
                .find(span)
                .is_some_and(|(source, _)| source.from_tokens)
        {
            bytes.push(0);
        }
        Ok(Value::String(bytes))
    }

    fn block_address(&mut self) -> Parsed<Value> {
        self.bump();
        self.parenthesised(|parser| {
            if parser.at(Kind::Splice) || parser.peek(2).kind == Kind::Splice {
                let function = parser.implied(TypeId::PTR, Allowed::Constants)?;
                parser.comma()?;
                if !parser.at(Kind::Splice) {
                    return parser.expected("a spliced block, such as `#block`");
                }
                let block = parser.implied(TypeId::LABEL, Allowed::Constants)?;
                return Ok(Value::SplicedBlockAddress(vec![function, block]));
            }
            let function = parser.global()?;
            parser.comma()?;
            let label = parser.expect(Kind::Local)?;
            Ok(Value::BlockAddress {
                function,
                label: parser.name(label),
            })
        })
    }

    fn aggregate(&mut self, ty: TypeId) -> Parsed<Value> {
        let (brackets, close) = match self.bump().kind {
            Kind::OpenSquare => (Brackets::Array, Kind::CloseSquare),
            Kind::OpenBrace => (Brackets::Struct, Kind::CloseBrace),
            _ if self.eat(Kind::OpenBrace) => (Brackets::PackedStruct, Kind::CloseBrace),
            _ => (Brackets::Vector, Kind::CloseAngle),
        };
        if brackets == Brackets::Array
            && let Some(value) = self.plain_array(ty)
        {
            return Ok(value);
        }
        if self.at_bare_value() {
            let value = self.quote(self.token.span);
            let first = self.module.tables.types.parts(ty).next();
            let ty = self.spell(first.unwrap_or(TypeId::I32));
            return self.fail(
                self.token.span,
                format!("each element is written with its type, as in `{ty} {value}`"),
            );
        }
        let mut elements = Vec::new();
        self.operand_list(&mut elements, close, Self::constant)?;
        if brackets == Brackets::PackedStruct {
            self.expect(Kind::CloseAngle)?;
        }
        Ok(Value::Aggregate(brackets, elements))
    }

    /// A `splat` or a constant expression.
    fn operation(&mut self) -> Parsed<Value> {
        use Opcode::{
            Add, AddrSpaceCast, BitCast, ExtractElement, GetElementPtr, InsertElement, IntToPtr,
            PtrToAddr, PtrToInt, ShuffleVector, Sub, Trunc, Xor,
        };
        if self.eat_word("splat") {
            return Ok(Value::Splat(Box::new(self.parenthesised(Self::constant)?)));
        }
        let (word, span) = (self.word, self.token.span);
        match Opcode::from_keyword(word.as_bytes()) {
            _ if self.at_boundary()
                && !(1..=3).any(|ahead| self.peek(ahead).kind == Kind::OpenParen) =>
            {
                self.expected("a value")
            }
            Some(
                opcode @ (Add | Sub | Xor | Trunc | BitCast | AddrSpaceCast | IntToPtr | PtrToInt
                | PtrToAddr | GetElementPtr | ExtractElement | InsertElement
                | ShuffleVector),
            ) => self.expression(opcode),
            _ if (1..=2).any(|ahead| self.peek(ahead).kind == Kind::OpenParen) => {
                self.fail(
                    span,
                    format!(
                        "`{word}` is no longer a constant expression; compute it on a line of its own, `%name = {word} …`"
                    ),
                )
            }
            _ => self.nested_instruction(0),
        }
    }

    fn expression(&mut self, opcode: Opcode) -> Parsed<Value> {
        let span = self.bump().span;
        let flags = self.flags(opcode);
        let mut expression = Box::new(Expression {
            opcode,
            flags,
            ty: TypeId::VOID,
            operands: Vec::new(),
            in_range: None,
        });
        if opcode == Opcode::Trunc && !flags.is_empty() {
            self.error(span, "a `trunc` constant expression takes no flags");
        }
        if opcode == Opcode::GetElementPtr {
            expression.in_range = self.in_range()?;
        }
        if !self.eat(Kind::OpenParen) {
            let word = opcode.keyword();
            let message = format!(
                "expected `(` after `{word}`, for a constant expression; an instruction needs a line of its own, `%name = {word} …`"
            );
            return self.fail(span, message);
        }
        if opcode.form() == Form::Cast {
            expression.operands.push(self.constant()?);
            self.expect_word("to")?;
            expression.ty = self.ty()?;
            self.expect(Kind::CloseParen)?;
            return Ok(Value::Expression(expression));
        }
        if opcode == Opcode::GetElementPtr {
            expression.ty = self.pointee(opcode)?.0;
            expression.operands.push(self.constant()?);
            self.separator(Kind::CloseParen)?;
            self.operand_list(
                &mut expression.operands,
                Kind::CloseParen,
                Self::constant_index,
            )?;
            self.rust_indices(expression.ty, &expression.operands)?;
        } else {
            self.fixed_operands(opcode, &mut expression.operands, Self::constant)?;
            self.expect(Kind::CloseParen)?;
        }
        Ok(Value::Expression(expression))
    }

    fn constant_index(&mut self) -> Parsed<Operand> {
        if self.word == "inrange" {
            let message = "`inrange` no longer marks an index; remove it, or write `getelementptr inrange(start, end) (…)`";
            return self.fail(self.token.span, message);
        }
        self.index(Self::constant)
    }

    fn in_range(&mut self) -> Parsed<Option<(i64, i64)>> {
        let span = self.token.span;
        if !self.eat_word("inrange") {
            return Ok(None);
        }
        let (start, end) = self.offsets()?;
        match start < end {
            true => Ok(Some((start, end))),
            false => self.fail(
                self.since(span),
                "the end of `inrange` must be greater than its start",
            ),
        }
    }

    /// `(0, 8)`
    pub(super) fn offsets(&mut self) -> Parsed<(i64, i64)> {
        let offset = |parser: &mut Self| match parser.int()? {
            Int::Small(value) if let Ok(value) = i64::try_from(value) => Ok(value),
            _ => parser.fail(parser.previous, "an offset must fit in an `i64`"),
        };
        self.parenthesised(|parser| {
            let start = offset(parser)?;
            parser.comma()?;
            Ok((start, offset(parser)?))
        })
    }
}
