//! The names that a whole module shares. Each gets its id when it is first mentioned.

use ir_model::hash::{Map, Set};
use ir_model::{
    AttributeGroup, Bytes, Comdat, ComdatId, Global, GlobalId, GlobalKind, GroupId, Name,
    NamedStruct, NodeId, Role, StructBody, Symbol, Type, TypeId,
};

use super::{Parsed, Parser};
use crate::lex::{Kind, Token, literal};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Names {
    globals: Map<Name, GlobalId>,
    /// The least number that the next numbered global may have.
    next_global: u32,
    pub types: Map<Name, TypeName>,
    /// The name of every type that the text defines, once that has been needed.
    type_definitions: Option<Set<Name>>,
    comdats: Map<Bytes, ComdatId>,
    groups: Map<u32, GroupId>,
    pub nodes: Map<u32, NodeName>,
    /// The index of each named metadata.
    pub named_metadata: Map<Bytes, usize>,
    pub attachment_kinds: Set<Bytes>,
}

#[derive(Clone, Copy)]
pub(super) struct TypeName {
    pub ty: TypeId,
    pub definition: Option<Span>,
}

#[derive(Clone, Copy)]
pub(super) struct NodeName {
    pub id: NodeId,
    pub definition: Option<Span>,
}

impl Parser<'_> {
    /// The name in a label, or in a token with a sigil.
    pub(super) fn name(&mut self, token: Token) -> Name {
        let name = self.spelled_name(token);
        self.refuse_nul(name.text().unwrap_or_default(), token.span);
        name
    }

    fn refuse_nul(&mut self, name: &[u8], span: Span) {
        if name.contains(&0) {
            self.error(span, "a name cannot contain a NUL byte");
        }
    }

    /// As [`Self::name`], for a token that is only being looked at.
    pub(super) fn spelled_name(&self, token: Token) -> Name {
        let text = match (token.kind, self.slice(token.span)) {
            (Kind::Label, [name @ .., _]) => name.trim_ascii_end(),
            (Kind::Word, name) | (_, [_, name @ ..] | name) => name,
        };
        match (text, literal::unsigned(text)) {
            (_, Some(number)) if number < u32::MAX as u64 => Name::Number(number as u32),
            ([b'"', ..], _) => Name::Text(literal::unescape(text)),
            _ => Name::Text(text.to_vec()),
        }
    }

    /// Reads `#0` or `!0`.
    pub(super) fn number(&mut self, kind: Kind) -> Parsed<u32> {
        let span = self.expect(kind)?.span;
        let number =
            literal::unsigned(&self.slice(span)[1..]).and_then(|number| number.try_into().ok());
        match number {
            Some(number) => Ok(number),
            None => self.fail(
                span,
                format!(
                    "expected a number of at most 32 bits in `{}`",
                    self.quote(span)
                ),
            ),
        }
    }

    pub(super) fn at_global(&self) -> bool {
        self.at(Kind::Global) || (self.at(Kind::At) && self.peek(1).kind == Kind::Splice)
    }

    /// Reads `@name` or `@#name`.
    pub(super) fn global_name(&mut self) -> Parsed<(Name, Span)> {
        if !self.at_global() {
            return self.expected(Kind::Global.describe());
        }
        let first = self.bump();
        let name = match first.kind {
            Kind::At => Name::Splice(self.splice(Role::Name)),
            _ => self.name(first),
        };
        Ok((name, self.since(first.span)))
    }

    /// Reads a use of a global.
    pub(super) fn global(&mut self) -> Parsed<GlobalId> {
        let (name, span) = self.global_name()?;
        Ok(self.mention_global(name, span))
    }

    fn mention_global(&mut self, name: Name, span: Span) -> GlobalId {
        let globals = &mut self.module.tables.globals;
        *self
            .names
            .globals
            .entry(name)
            .or_insert_with_key(|name| globals.push(undefined_global(name.clone(), span)))
    }

    /// Gives a global its definition. A second one for the name is kept only to be checked.
    pub(super) fn define_global(&mut self, mut global: Global) -> GlobalId {
        let (span, next) = (global.span, self.names.next_global);
        if global.name.text() == Some(b"") {
            global.name = Name::Number(next);
        }
        let id = self.mention_global(global.name.clone(), span);
        let first = &self.module.tables.globals[id];
        if !matches!(first.kind, GlobalKind::Undefined) {
            let advice = match (&first.kind, &global.kind) {
                (GlobalKind::Function(a), GlobalKind::Function(b)) if a.defined != b.defined => {
                    "; a function that is defined needs no `declare`, even before its first call"
                }
                _ => "",
            };
            self.duplicate(span, first.span, advice);
            return self.module.tables.globals.push(global);
        }
        if let Name::Number(number) = global.name {
            if number < next {
                self.error(
                    span,
                    format!("globals are numbered in order, so this must be `@{next}` or greater"),
                );
            }
            self.names.next_global = number.saturating_add(1);
        }
        self.module.tables.globals[id] = global;
        self.module.tables.order.push(id);
        id
    }

    pub(super) fn duplicate(&mut self, second: Span, first: Span, advice: &str) {
        let message = format!("`{}` is defined twice{advice}", self.quote(second));
        self.error(second, message)
            .note(first, "the first definition is");
    }

    /// The type that a `%name` stands for.
    pub(super) fn mention_type(&mut self, name: Name, span: Span) -> &mut TypeName {
        let types = &mut self.module.tables.types;
        self.names.types.entry(name).or_insert_with_key(|name| {
            let id = types.structs.push(NamedStruct {
                name: name.clone(),
                body: StructBody::Undefined,
                span,
            });
            TypeName {
                ty: types.intern(Type::Named(id)),
                definition: None,
            }
        })
    }

    /// Whether the text has a `%name = type` for this token.
    pub(super) fn names_a_type(&mut self, name: Token) -> bool {
        let definitions = self.names.type_definitions.take().unwrap_or_else(|| {
            let definitions = self
                .tokens
                .windows(3)
                .filter(|run| run[1].kind == Kind::Equals && self.word_of(run[2]) == "type");
            definitions.map(|run| self.spelled_name(run[0])).collect()
        });
        let name = self.spelled_name(name);
        self.names
            .type_definitions
            .insert(definitions)
            .contains(&name)
    }

    /// Reads `$name`.
    pub(super) fn comdat(&mut self) -> Parsed<ComdatId> {
        let span = self.expect(Kind::Comdat)?.span;
        let name = literal::unescape(&self.slice(span)[1..]);
        self.refuse_nul(&name, span);
        Ok(self.mention_comdat(name, span))
    }

    pub(super) fn mention_comdat(&mut self, name: Bytes, span: Span) -> ComdatId {
        let comdats = &mut self.module.tables.comdats;
        *self.names.comdats.entry(name).or_insert_with_key(|name| {
            comdats.push(Comdat {
                name: name.clone(),
                selection: None,
                span,
            })
        })
    }

    /// Reads `#0`.
    pub(super) fn group(&mut self) -> Parsed<GroupId> {
        let number = self.number(Kind::Group)?;
        let (groups, span) = (&mut self.module.tables.groups, self.previous);
        Ok(*self.names.groups.entry(number).or_insert_with(|| {
            groups.push(AttributeGroup {
                number,
                attributes: None,
                span,
            })
        }))
    }

    /// Keeps the uses of a global from being reported, as its definition did not parse.
    pub(super) fn mark_global_unparsed(&mut self, token: Token) {
        let name = self.spelled_name(token);
        let id = self.mention_global(name, token.span);
        self.module.lost.insert(self.module.tables.globals[id].span);
    }
}

/// A global of which only the name is known.
pub(super) fn undefined_global(name: Name, span: Span) -> Global {
    Global {
        name,
        kind: GlobalKind::Undefined,
        ty: TypeId::UNKNOWN,
        symbol: Symbol::default(),
        span,
        whole: span,
    }
}
