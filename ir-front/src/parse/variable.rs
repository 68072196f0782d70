//! `var`, and assignments to variables.

use ir_model::typing::TypeSystem;
use ir_model::{LocalId, Operand, Type, TypeId, Value};

use super::operand::{Allowed, lost_operand};
use super::scope::Mutability;

use super::{Parsed, Parser, Reported};
use crate::desugar::{Statement, Variable};
use crate::lex::{Kind, Token};
use crate::source::Span;
use crate::types::ModelTypes;

const EXAMPLE: &str = "`var i64 %sum = 0`";

impl Parser<'_> {
    /// `var T %x = value`. The variable is defined despite mistakes, so that its uses are not reported.
    pub(super) fn declaration(&mut self) {
        let (first, span) = (self.at, self.bump().span);
        let (name, mut value) = match self.initialised_name() {
            Ok(declared) => declared,
            Err(_) => {
                // The name and its `=` look like the start of the next statement.
                let has_equals = |tokens: &[Token]| tokens.iter().any(|it| it.kind == Kind::Equals);
                if !has_equals(&self.tokens[first..self.at]) {
                    while !(self.token.starts_line
                        || self.opcode_at(0)
                        || self.at(Kind::CloseBrace)
                        || self.eat(Kind::Equals))
                    {
                        self.bump();
                    }
                }
                self.skip_statement(first);
                match self.name_in_failed_head(first) {
                    Some(name) => (name, lost_operand(span)),
                    None => return,
                }
            }
        };
        let local = self.define_typed(name, value.ty, Mutability::Variable);
        self.refuse_own_name("var", local, &mut value);
        let variable = Variable {
            ty: value.ty,
            type_span: value.type_span,
        };
        self.scope.sugar.variables.insert(local, variable);
        self.note_construct("var", span);
        self.mark(Statement::Declare(local, value), span);
    }

    /// Reports an operand of a `var` or a `for` that is the local which the statement defines.
    pub(super) fn refuse_own_name(&mut self, keyword: &str, local: LocalId, operand: &mut Operand) {
        if matches!(operand.value, Value::Local(used) if used == local) {
            let name = self.quote(operand.span);
            let message = format!("`{name}` has no value yet, since this `{keyword}` defines it");
            self.error(operand.span, message);
            operand.value = Value::Error;
        }
    }

    fn initialised_name(&mut self) -> Parsed<(Token, Operand)> {
        let (ty, type_span, name) = self.typed_name(EXAMPLE)?;
        if self.opcode_at(0)
            && self.peek(1).kind != Kind::OpenParen
            && self.peek_word(1) != "inbounds"
        {
            return self.nested_instruction(0);
        }
        let mut value = [self.untyped(ty, type_span)?];
        self.infer_type(&mut value)?;
        let [value] = value;
        if let Type::Void | Type::Label | Type::Token | Type::Metadata | Type::Function { .. } =
            self.module.tables.types[value.ty]
        {
            let found = self.spell(value.ty);
            return self.fail(
                type_span,
                format!("a variable cannot have the type `{found}`"),
            );
        }
        self.end_statement()?;
        Ok((name, value))
    }

    /// Reads `T %x =`.
    pub(super) fn typed_name(&mut self, example: &str) -> Parsed<(TypeId, Span, Token)> {
        let is_name = matches!(self.token.kind, Kind::Local | Kind::Word) && !self.at_type_word();
        if is_name
            && (matches!(self.peek(1).kind, Kind::Equals | Kind::Colon)
                || self.peek_word(1) == "in")
        {
            let name = self.quote(self.token.span);
            let message = format!("expected a type before `{name}`, as in {example}");
            return self.fail(self.token.span, message);
        }
        let (ty, type_span) = self.located_type()?;
        let name = self.expect(Kind::Local)?;
        if !self.eat(Kind::Equals) {
            return self.expected(&format!("`=` and a first value, as in {example}"));
        }
        Ok((ty, type_span, name))
    }

    /// The name that a `var` or a `for` with a mistake in it, from this index to here, was meant to define.
    pub(super) fn name_in_failed_head(&self, first: usize) -> Option<Token> {
        let head = self.tokens[first..self.at].iter();
        let head =
            head.take_while(|token| token.kind != Kind::Equals && self.word_of(**token) != "in");
        head.filter(|token| token.kind == Kind::Local)
            .last()
            .copied()
    }

    /// If these operands are of type `_`, gives them the type of the first that has one.
    pub(super) fn infer_type(&mut self, operands: &mut [Operand]) -> Parsed {
        if operands[0].ty != TypeId::INFER {
            return Ok(());
        }
        let types = &mut self.module.tables.types;
        let inferred = operands.iter().find_map(|operand| match operand.value {
            Value::Local(local) => {
                (self.scope.type_of(local, types)).filter(|&ty| ty != TypeId::INFER)
            }
            // As a type, a spliced value stands for its own.
            Value::Splice(id) => Some(types.intern(Type::Splice(id))),
            Value::Bool(_) => Some(TypeId::I1),
            Value::Global(_) | Value::Null => Some(TypeId::PTR),
            _ => None,
        });
        let Some(ty) = inferred else {
            let message = "nothing tells the type here; write it, or splice it as `#ty`";
            return self.fail(operands[0].type_span, message);
        };
        operands.iter_mut().for_each(|operand| operand.ty = ty);
        Ok(())
    }

    /// Whether a value with its type, rather than an instruction, follows `%x =`.
    pub(super) fn at_assigned_value(&mut self) -> bool {
        match self.token.kind {
            Kind::OpenBrace | Kind::OpenSquare | Kind::OpenAngle => true,
            Kind::Word => self.at_type_word() || self.at_bare_value(),
            Kind::Splice => {
                let start = self.at;
                self.bump();
                // An opcode is followed by a type, and a type by a value.
                let is_sequence = self.peek_word(2) == "x" || self.peek_word(1) == "vscale";
                let is_value = match self.token.kind {
                    Kind::Word => super::constant::starts_constant(self.word) || self.at_boundary(),
                    Kind::Local | Kind::Splice => self.at_boundary() || self.at_bare_value(),
                    _ => !is_sequence,
                };
                self.seek(start);
                is_value
            }
            // `%a + %b` gets its advice as an instruction.
            _ => !matches!(
                self.peek(1).kind,
                Kind::Stray | Kind::Star | Kind::OpenParen
            ),
        }
    }

    /// Reads the value of `%x = T value`, where `name` is a variable or a counter.
    pub(super) fn assignment(&mut self, name: Token) -> Parsed {
        let (ty, type_span) = self.operand_type()?;
        let local = self.mention_local(name);
        let Some(&variable) = self.scope.sugar.variables.get(&local) else {
            // Defining the failed statement's result reports that it is a counter.
            return Err(Reported);
        };
        if !ModelTypes::new(&mut self.module.tables.types).same(variable.ty, ty) {
            let [declared, found] = [variable.ty, ty].map(|ty| self.spell(ty));
            let message = format!(
                "`{}` is a variable of type `{declared}`, but this value is `{found}`",
                self.quote(name.span)
            );
            self.error(type_span, message)
                .note(variable.type_span, "it is declared");
            return Err(Reported);
        }
        // With the variable's own type, the emitter checks the value against that where either is spliced.
        let value = self.value_of(variable.ty, type_span, Allowed::Locals)?;
        self.end_statement()?;
        self.mark(Statement::Assign(local, value), name.span);
        Ok(())
    }
}
