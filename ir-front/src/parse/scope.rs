//! The names and numbers of one body.

use ir_model::hash::Map;
use ir_model::opcode::{Form, Opcode};
use ir_model::{Body, Definition, Local, LocalId, Name, Type, TypeId, Types};

use super::{Grammar, Parser};
use crate::lex::Token;
use crate::source::Span;

#[derive(Default)]
pub(super) struct Scope {
    pub body: Body,
    /// Whether the function takes `...`.
    pub variadic: bool,
    /// Whether the last block has no terminator yet.
    pub open: bool,
    /// Whether the last instruction failed to parse.
    pub failed: bool,
    /// Whether an instruction that failed to parse may have been the terminator.
    pub may_have_ended: bool,
    /// Whether an instruction that failed to parse may have defined a numbered local.
    pub lost_numbers: bool,
    bindings: Map<Name, Binding>,
    /// The least number that the next numbered local may have.
    next: u32,
}

#[derive(Clone, Copy)]
struct Binding {
    id: LocalId,
    naming: Option<Naming>,
}

/// Whether a local's name is written, or is an implied number.
#[derive(Clone, Copy)]
enum Naming {
    Written(Span),
    Implied(Span, Definition),
}

impl Scope {
    fn binding(&mut self, name: Name, span: Span) -> &mut Binding {
        let locals = &mut self.body.locals;
        self.bindings
            .entry(name)
            .or_insert_with_key(|name| Binding {
                id: locals.push(missing(name.clone(), span)),
                naming: None,
            })
    }

    /// Whether a name has been used or defined.
    pub fn knows(&self, name: &Name) -> bool {
        self.bindings.contains_key(name)
    }

    /// The type of a local, if that is plain from its definition.
    pub fn known_type(&self, name: &Name, types: &Types) -> Option<TypeId> {
        let id = self.bindings.get(name)?.id;
        let ty = match self.body.producer(id) {
            None => self.body.locals[id].ty,
            Some(it) => match (it.opcode.form(), it.opcode) {
                (Form::Binary, _) => it.operands[0].ty,
                (Form::Cast, _) | (_, Opcode::Load | Opcode::Phi) => it.head.ty,
                (_, Opcode::Alloca) => TypeId::PTR,
                (Form::Compare, _) if !matches!(types[it.operands[0].ty], Type::Vector { .. }) => {
                    TypeId::I1
                }
                _ => TypeId::UNKNOWN,
            },
        };
        (ty != TypeId::UNKNOWN).then_some(ty)
    }
}

impl Parser<'_> {
    /// The local that a token uses.
    pub(super) fn mention_local(&mut self, token: Token) -> LocalId {
        let name = self.name(token);
        self.scope.binding(name, token.span).id
    }

    /// Defines the local that `token` names or, without one, the next number at `place`.
    pub(super) fn define_local(
        &mut self,
        token: Option<Token>,
        place: Span,
        definition: Definition,
        ty: TypeId,
    ) -> LocalId {
        let written = token.map(|token| (self.name(token), token.span));
        let (name, span, naming) = match written {
            Some((name, span)) if name.text() != Some(b"") => (name, span, Naming::Written(span)),
            _ => (
                Name::Number(self.scope.next),
                place,
                Naming::Implied(place, definition),
            ),
        };
        let local = Local {
            name: name.clone(),
            definition,
            ty,
            span,
        };
        if definition == Definition::Missing {
            self.module.lost.insert(span);
        }
        let takes_number = matches!(self.grammar, Grammar::Module | Grammar::Function);
        if matches!(naming, Naming::Implied(..)) && !takes_number {
            return self.scope.body.locals.push(local);
        }
        let binding = self.scope.binding(name, span);
        let Binding {
            id,
            naming: earlier,
        } = *binding;
        binding.naming.get_or_insert(naming);
        let next = self.scope.next;
        if let Name::Number(number) = local.name {
            self.scope.next = number.saturating_add(1);
            if number < next && earlier.is_none() {
                self.error(span, format!("values and blocks are numbered in order, so this must be `%{next}` or greater"));
            }
        }
        match earlier {
            Some(earlier) => self.redefine(local, naming, earlier, next),
            None => {
                self.scope.body.locals[id] = local;
                id
            }
        }
    }

    /// Reports a second definition. Later uses might mean either one, so they are not checked.
    fn redefine(&mut self, local: Local, naming: Naming, earlier: Naming, next: u32) -> LocalId {
        let (name, span) = (&local.name, local.span);
        let is_label = matches!(local.definition, Definition::Label(_));
        match (naming, earlier) {
            (Naming::Implied(..), _) => {}
            (_, Naming::Implied(..)) if self.scope.lost_numbers => {}
            (_, Naming::Written(first)) => {
                let advice = match (name, local.definition) {
                    (Name::Number(_), _) => format!("; the next free number is `%{next}`"),
                    (_, Definition::Label(_) | Definition::Param(_)) => {
                        "; rename one of them".to_owned()
                    }
                    _ => "; a value is assigned only once, so give this one a new name".to_owned(),
                };
                self.error(span, format!("`%{name}` is defined twice{advice}"))
                    .note(first, "the first definition is");
            }
            (_, Naming::Implied(first, definition)) => {
                // The first instruction may just lack its `%name =`. Then the uses of that name are not
                // reported too.
                self.module.lost.insert(first);
                let taker = match definition {
                    Definition::Param(_) => "a parameter with no name",
                    Definition::Label(0) => "the entry block, which has no label",
                    Definition::Label(_) => "a block with no label",
                    _ => "a result with no name",
                };
                let message =
                    format!("`%{name}` is already the number of {taker}; write `%{next}`");
                self.error(span, message)
                    .note(first, format!("`%{name}` starts"));
            }
        }
        self.scope.body.damaged |= is_label;
        self.module.lost.insert(span);
        let neither = self.scope.body.locals.push(missing(name.clone(), span));
        self.scope.binding(name.clone(), span).id = neither;
        self.scope.body.locals.push(local)
    }

    /// Ends the scope, and gives its body.
    pub(super) fn leave_scope(&mut self) -> Body {
        let scope = std::mem::take(&mut self.scope);
        if scope.lost_numbers {
            let numbered = scope.body.locals.iter().filter(|(_, local)| {
                matches!(
                    (&local.name, local.definition),
                    (Name::Number(_), Definition::Missing)
                )
            });
            self.module
                .lost
                .extend(numbered.map(|(_, local)| local.span));
        }
        scope.body
    }
}

fn missing(name: Name, span: Span) -> Local {
    Local {
        name,
        definition: Definition::Missing,
        ty: TypeId::UNKNOWN,
        span,
    }
}
