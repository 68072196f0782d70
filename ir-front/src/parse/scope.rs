//! The names and numbers of one body.

use ir_model::hash::Map;
use ir_model::opcode::{Form, Opcode};
use ir_model::{Body, Definition, Local, LocalId, Name, Type, TypeId, Types};

use super::{Grammar, Parser};
use crate::desugar::Sugar;
use crate::lex::Token;
use crate::source::Span;

/// The definition of a variable or a counter, until lowering has placed its instruction.
const LOWERED: Definition = Definition::Result {
    block: u32::MAX,
    index: 0,
};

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
    pub sugar: Sugar,
    /// How many loops are open.
    pub loops: usize,
    /// How many `{` have been reported as missing, whose `}` may yet come.
    pub missing_braces: usize,
    bindings: Map<Name, Binding>,
    /// The names that were defined inside the braces that are open.
    inner_names: Vec<Name>,
    /// The least number that the next numbered local may have.
    next: u32,
}

#[derive(Clone, Copy)]
struct Binding {
    id: LocalId,
    naming: Option<Naming>,
    mutability: Mutability,
    /// Whether the braces that define it have closed. Until it is used again, the name may be defined anew.
    is_closed: bool,
}

/// What `%x = …` does if `%x` is already defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mutability {
    /// It defines a value twice.
    Value,
    /// It assigns to a variable.
    Variable,
    /// It tries to assign to the counter of a `for`.
    Counter,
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
                mutability: Mutability::Value,
                is_closed: false,
            })
    }

    /// Notes that the last block is open, and that the statement before parsed.
    pub fn continue_block(&mut self) {
        (self.open, self.failed, self.may_have_ended) = (true, false, false);
    }

    /// Whether a name has been used or defined.
    pub fn knows(&self, name: &Name) -> bool {
        self.bindings.contains_key(name)
    }

    /// The definition that a name has here.
    fn visible(&self, name: &Name) -> Option<Binding> {
        let binding = self.bindings.get(name).copied();
        binding.filter(|binding| binding.naming.is_some() && !binding.is_closed)
    }

    /// Whether a name is defined here, and not as a label.
    pub fn is_value(&self, name: &Name) -> bool {
        (self.visible(name)).is_some_and(|binding| self.body.locals[binding.id].ty != TypeId::LABEL)
    }

    /// Opens a nested scope. The result is for [`Self::close_names`], which ends it.
    pub fn open_names(&self) -> usize {
        self.inner_names.len()
    }

    /// Makes a name go out of scope when the innermost nested scope ends.
    pub fn limit_to_braces(&mut self, name: Name) {
        if name.text().is_some() {
            self.inner_names.push(name);
        }
    }

    pub fn close_names(&mut self, start: usize) {
        for name in self.inner_names.drain(start..) {
            self.bindings
                .entry(name)
                .and_modify(|binding| binding.is_closed = true);
        }
    }

    /// The type of the local with this name, if that is plain from its definition.
    pub fn known_type(&self, name: &Name, types: &Types) -> Option<TypeId> {
        self.type_of(self.bindings.get(name)?.id, types)
    }

    /// The type of a local, if that is plain from its definition.
    pub fn type_of(&self, id: LocalId, types: &Types) -> Option<TypeId> {
        let ty = match self.body.producer(id) {
            None => self.body.locals[id].ty,
            Some(it) => match (it.opcode.form(), it.opcode) {
                (Form::Binary, _) => it.operands[0].ty,
                (Form::Cast, _) | (_, Opcode::Load | Opcode::Phi | Opcode::Rust) => it.head.ty,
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
        let binding = self.scope.binding(name, token.span);
        if !(binding.is_closed && binding.mutability == Mutability::Counter) {
            binding.is_closed = false;
            return binding.id;
        }
        let id = binding.id;
        let Local { name, span, .. } = self.scope.body.locals[id].clone();
        let message = format!(
            "the counter `%{name}` exists only inside its `for`; to keep its value, assign it to a `var`"
        );
        self.error(token.span, message).note(span, "it is defined");
        self.module.lost.insert(token.span);
        self.scope.body.locals.push(missing(name, token.span))
    }

    /// Whether a token names a variable or a counter.
    pub(super) fn is_assignable(&self, token: Token) -> bool {
        !self.scope.sugar.markers.is_empty()
            && (self.scope.visible(&self.spelled_name(token)))
                .is_some_and(|binding| binding.mutability != Mutability::Value)
    }

    pub(super) fn is_variable(&self, token: Token) -> bool {
        let binding = self.scope.bindings.get(&self.spelled_name(token));
        binding.is_some_and(|binding| binding.mutability == Mutability::Variable)
    }

    /// Defines the result of an instruction. If `token` names a variable, the result is assigned to it.
    pub(super) fn define_result(
        &mut self,
        token: Option<Token>,
        place: Span,
        definition: Definition,
    ) -> LocalId {
        let Some(token) = token.filter(|&token| self.is_assignable(token)) else {
            return self.define_local(token, place, definition, TypeId::UNKNOWN);
        };
        let target = self.mention_local(token);
        let Local { name, span, .. } = self.scope.body.locals[target].clone();
        let result = self.scope.body.locals.push(Local {
            definition,
            ..missing(name.clone(), token.span)
        });
        if definition == Definition::Missing {
            self.module.lost.insert(token.span);
        }
        if self.scope.sugar.variables.contains_key(&target) {
            self.scope.sugar.assignments.insert(result, target);
        } else {
            let message = format!(
                "`%{name}` is the counter of a `for`, and cannot be assigned; give the `for` a `step`, or write a `loop` with a `var`"
            );
            self.error(token.span, message).note(span, "it is defined");
        }
        result
    }

    /// Defines a variable or a counter. Lowering makes the instruction that defines it.
    pub(super) fn define_typed(
        &mut self,
        token: Token,
        ty: TypeId,
        mutability: Mutability,
    ) -> LocalId {
        let name = self.spelled_name(token);
        let is_new = self.scope.visible(&name).is_none();
        let id = self.define_local(Some(token), token.span, LOWERED, ty);
        if let Some(binding) = self.scope.bindings.get_mut(&name) {
            binding.mutability = mutability;
            // After a second definition, assignments are not reported too.
            binding.id = id;
        }
        if is_new && mutability == Mutability::Counter {
            self.scope.inner_names.push(name);
        }
        id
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
        self.define_name(written, place, definition, ty)
    }

    /// As [`Self::define_local`], for a name and its place.
    pub(super) fn define_name(
        &mut self,
        written: Option<(Name, Span)>,
        place: Span,
        definition: Definition,
        ty: TypeId,
    ) -> LocalId {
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
        if !self.scope.sugar.markers.is_empty() {
            if (self.scope.bindings.get(&name)).is_some_and(|it| it.is_closed) {
                self.scope.bindings.remove(&name);
            }
            if self.depth > 0 && ty != TypeId::LABEL && self.scope.visible(&name).is_none() {
                self.scope.limit_to_braces(name.clone());
            }
        }
        let binding = self.scope.binding(name, span);
        let (id, earlier) = (binding.id, binding.naming);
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
                    (_, Definition::Label(_) | Definition::Param(_) | LOWERED) => {
                        "; rename one of them".to_owned()
                    }
                    _ => "; a value is assigned only once, so give this one a new name, or declare a variable with `var`".to_owned(),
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
        if !scope.sugar.markers.is_empty() {
            self.sugar.push((self.module.bodies.len(), scope.sugar));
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
