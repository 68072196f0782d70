//! Types.

use ir_model::keyword::Keyword;
use ir_model::typing::{self, Shape, TypeSystem};
use ir_model::{Fields, FloatKind, MAX_DEPTH, Name, Type, TypeId};

use super::{Parsed, Parser, advice};
use crate::lex::{Kind, literal};
use crate::source::Span;
use crate::types::ModelTypes;

const MAX_ADDRESS_SPACE: u64 = (1 << 24) - 1;

/// The types that a misspelt one is compared with.
const COMMON: [&str; 13] = [
    "i32", "i64", "i8", "i16", "i1", "ptr", "void", "float", "double", "half", "label", "fp128",
    "metadata",
];

/// The type that a word is by itself.
pub(super) fn primitive(word: &str) -> Option<Type> {
    if let [letter @ (b'i' | b'b'), digits @ ..] = word.as_bytes()
        && let Some(bits) = literal::unsigned(digits)
    {
        let bits = bits.try_into().unwrap_or(u32::MAX);
        return Some(match letter {
            b'i' => Type::Int(bits),
            _ => Type::Byte(bits),
        });
    }
    Some(match word {
        "" => return None,
        "ptr" => Type::Pointer(0),
        "void" => Type::Void,
        "label" => Type::Label,
        "token" => Type::Token,
        "metadata" => Type::Metadata,
        "x86_amx" => Type::Amx,
        _ => Type::Float(FloatKind::from_keyword(word.as_bytes())?),
    })
}

impl Parser<'_> {
    /// Reads a type.
    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        self.type_with(true)
    }

    /// Reads a type, and gives its tokens too.
    pub(super) fn located_type(&mut self) -> Parsed<(TypeId, Span)> {
        let first = self.token.span;
        Ok((self.ty()?, self.since(first)))
    }

    /// Reads a type. Unless `functions` is set, a `(` after it is not a part of it.
    pub(super) fn type_with(&mut self, functions: bool) -> Parsed<TypeId> {
        let first = self.token.span;
        let mut is_opaque = self.word == "ptr";
        let mut ty = self.base_type()?;
        loop {
            ty = match self.token.kind {
                Kind::Star => self.typed_pointer(ty, is_opaque, first)?,
                Kind::Word if self.word == "addrspace" => self.typed_pointer(ty, false, first)?,
                Kind::OpenParen if self.opcode_at(1) => return self.nested_instruction(1),
                Kind::OpenParen if functions => {
                    self.nested(|parser| parser.function_type(ty, first))?
                }
                Kind::OpenSquare
                    if matches!(
                        (self.peek(1).kind, self.peek(2).kind),
                        (Kind::Int, Kind::CloseSquare)
                    ) =>
                {
                    self.postfix_array(first)
                }
                _ => return Ok(ty),
            };
            is_opaque = false;
        }
    }

    /// A type as text, for a message.
    pub(super) fn spell(&self, ty: TypeId) -> String {
        self.module.tables.types.spell(ty)
    }

    /// Whether a word that can only be a type starts here.
    pub(super) fn at_type_word(&self) -> bool {
        self.word == "_" || self.word == "target" || primitive(self.word).is_some()
    }

    fn base_type(&mut self) -> Parsed<TypeId> {
        let first = self.token.span;
        match self.token.kind {
            Kind::Word => self.word_type(),
            Kind::Local if !self.at_assignment() => {
                let token = self.bump();
                let name = self.name(token);
                Ok(self.mention_type(name, first).ty)
            }
            Kind::Splice => {
                let ty = self.spliced_type();
                self.intern_type(ty, first)
            }
            _ if self.at_fields() => {
                let fields = self.fields()?;
                self.intern_type(Type::Struct(fields), first)
            }
            Kind::OpenSquare | Kind::OpenAngle => self.nested(Self::sequence_type),
            Kind::OpenParen if self.opcode_at(1) => self.nested_instruction(1),
            _ => self.expected("a type"),
        }
    }

    fn word_type(&mut self) -> Parsed<TypeId> {
        let first = self.token.span;
        let ty = match (self.word, primitive(self.word)) {
            (_, Some(ty)) => ty,
            ("_", _) => {
                self.fragments_only(first, "`_` for a type")?;
                Type::Infer
            }
            ("target", _) if self.peek(1).kind == Kind::OpenParen => {
                self.refuse(first, "target extension types, `target(\"…\")`");
                self.bump();
                return self.skip_parentheses().map(|()| TypeId::UNKNOWN);
            }
            _ => return self.unknown_type(),
        };
        self.bump();
        match ty {
            Type::Int(32) => Ok(TypeId::I32),
            Type::Label => Ok(TypeId::LABEL),
            Type::Pointer(_) => self
                .address_space()
                .map(|space| self.module.tables.types.pointer(space.unwrap_or(0))),
            ty => self.intern_type(ty, first),
        }
    }

    fn unknown_type(&mut self) -> Parsed<TypeId> {
        let in_list = self.follows(Kind::OpenParen) || self.follows(Kind::Comma);
        if in_list && !self.token.starts_line && self.opcode_at(0) {
            return self.nested_instruction(0);
        }
        if self.at_boundary() {
            return self.expected("a type");
        }
        let word = self.word;
        let name = Name::Text(word.into());
        let advice = if let Some(ty) = advice::foreign_type(word) {
            format!("write `{ty}`")
        } else if self.names.types.contains_key(&name) {
            format!("write `%{word}`")
        } else if let Some(near) = self.nearest(COMMON) {
            format!("did you mean `{near}`?")
        } else {
            return self.expected("a type");
        };
        let span = self.bump().span;
        self.error(span, format!("`{word}` is not a type; {advice}"));
        Ok(TypeId::UNKNOWN)
    }

    /// `[4 x i8]` or `<vscale x 4 x i8>`
    fn sequence_type(&mut self) -> Parsed<TypeId> {
        let open = self.bump();
        let is_array = open.kind == Kind::OpenSquare;
        let scalable = !is_array && self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len = self.count("a length", u64::MAX)?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(if is_array {
            Kind::CloseSquare
        } else {
            Kind::CloseAngle
        })?;
        let ty = if is_array {
            Type::Array { len, element }
        } else {
            Type::Vector {
                len,
                scalable,
                element,
            }
        };
        self.intern_type(ty, open.span)
    }

    /// Whether `{` or `<{` starts here.
    pub(super) fn at_fields(&self) -> bool {
        self.at(Kind::OpenBrace)
            || (self.at(Kind::OpenAngle) && self.peek(1).kind == Kind::OpenBrace)
    }

    /// `{ i32, ptr }` or `<{ i32, ptr }>`
    pub(super) fn fields(&mut self) -> Parsed<Fields> {
        self.nested(|parser| {
            let packed = parser.eat(Kind::OpenAngle);
            parser.expect(Kind::OpenBrace)?;
            let mut types = Vec::new();
            parser.list(Kind::CloseBrace, &mut |parser| {
                parser
                    .repeatable_type(&mut Self::field)
                    .map(|ty| types.push(ty))
            })?;
            if packed {
                parser.expect(Kind::CloseAngle)?;
            }
            Ok(Fields { types, packed })
        })
    }

    fn field(&mut self) -> Parsed<TypeId> {
        self.member_of(Shape::Struct {
            fields: 1,
            packed: false,
        })
    }

    /// Reads the type of a parameter.
    pub(super) fn parameter_type(&mut self) -> Parsed<TypeId> {
        self.member_of(Shape::Function {
            result: TypeId::VOID,
            params: 1,
            variadic: false,
        })
    }

    /// Reads a type. It is unknown unless it can be a field or a parameter of `shape`.
    fn member_of(&mut self, shape: Shape<TypeId>) -> Parsed<TypeId> {
        let (ty, span) = self.located_type()?;
        Ok(self.if_well_formed(ty, shape, &[ty], span))
    }

    /// `ty`, if a function can return it.
    pub(super) fn result_type(&mut self, ty: TypeId, span: Span) -> TypeId {
        let shape = Shape::Function {
            result: ty,
            params: 0,
            variadic: false,
        };
        self.if_well_formed(ty, shape, &[], span)
    }

    /// Reads one entry of a list of types, or a repetition of such entries.
    pub(super) fn repeatable_type(
        &mut self,
        entry: &mut dyn FnMut(&mut Self) -> Parsed<TypeId>,
    ) -> Parsed<TypeId> {
        if !self.at(Kind::RepeatOpen) {
            return entry(self);
        }
        let open = self.token.span;
        self.fragments_only(open, "a repetition of types")?;
        let mut types = Vec::new();
        self.repeated(&mut |parser| entry(parser).map(|ty| types.push(ty)))?;
        self.intern_type(Type::Repeat(types), open)
    }

    fn function_type(&mut self, result: TypeId, first: Span) -> Parsed<TypeId> {
        let result = self.result_type(result, self.since(first));
        let (mut params, mut variadic) = (Vec::new(), false);
        self.expect(Kind::OpenParen)?;
        self.list(Kind::CloseParen, &mut |parser| {
            variadic = parser.ellipsis()?;
            if !variadic {
                params.push(parser.repeatable_type(&mut Self::parameter_type)?);
            }
            Ok(())
        })?;
        self.intern_type(
            Type::Function {
                result,
                params,
                variadic,
            },
            first,
        )
    }

    /// Reads the `...` that may end a list of parameters.
    pub(super) fn ellipsis(&mut self) -> Parsed<bool> {
        match self.eat(Kind::Dots) {
            true if !self.at(Kind::CloseParen) => self.expected("`)`, as `...` comes last"),
            found => Ok(found),
        }
    }

    /// The `*` or `addrspace(1)*` of a pointer from before LLVM 15.
    fn typed_pointer(&mut self, pointee: TypeId, is_opaque: bool, first: Span) -> Parsed<TypeId> {
        let space = self.address_space()?.unwrap_or(0);
        self.expect(Kind::Star)?;
        if is_opaque || pointee == TypeId::VOID || pointee == TypeId::LABEL {
            let span = self.since(first);
            self.error(
                span,
                format!(
                    "`{}` is not a type; write `ptr`, which points to anything",
                    self.quote(span)
                ),
            );
        }
        Ok(self.module.tables.types.pointer(space))
    }

    /// Reads `addrspace(1)`, if it is there.
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesised(Self::address_space_number).map(Some)
    }

    fn address_space_number(&mut self) -> Parsed<u32> {
        if !self.at(Kind::String) {
            return Ok(self.unsigned("an address space", MAX_ADDRESS_SPACE)? as u32);
        }
        let name = self.string()?;
        let message =
            "expected \"A\", \"G\", \"P\" or the name of an address space in the data layout";
        match self.layout.address_space_named(&name) {
            Some(space) => Ok(space),
            None => self.fail(self.previous, message),
        }
    }

    /// Interns a type that starts at `first` and has just been read. One that is ill formed is unknown.
    pub(super) fn intern_type(&mut self, ty: Type, first: Span) -> Parsed<TypeId> {
        let needs_check = matches!(
            ty,
            Type::Int(0 | 129..) | Type::Byte(_) | Type::Array { .. } | Type::Vector { .. }
        );
        let id = self.module.tables.types.intern(ty);
        if self.depth_of(id) > MAX_DEPTH {
            return self.too_deep(first);
        }
        if !needs_check {
            return Ok(id);
        }
        let shape = ModelTypes::new(&mut self.module.tables.types).shape(id);
        Ok(self.if_well_formed(id, shape, &[], self.since(first)))
    }

    /// How deeply a type nests. With aliases, that can be deeper than its text does.
    fn depth_of(&mut self, id: TypeId) -> usize {
        let depths = &mut self.type_depths;
        while depths.len() <= id.0 as usize {
            let parts = self.module.tables.types[TypeId(depths.len() as u32)].parts();
            depths.push(
                parts
                    .map(|part| depths[part.0 as usize] + 1)
                    .max()
                    .unwrap_or(0),
            );
        }
        depths[id.0 as usize]
    }

    /// `ty` if a shape with these members is well formed. Otherwise reports why not, and gives the unknown type.
    fn if_well_formed(
        &mut self,
        ty: TypeId,
        shape: Shape<TypeId>,
        members: &[TypeId],
        span: Span,
    ) -> TypeId {
        let types = ModelTypes::new(&mut self.module.tables.types);
        let Err(message) = typing::well_formed(&types, shape, members) else {
            return ty;
        };
        self.error(span, message);
        TypeId::UNKNOWN
    }
}
