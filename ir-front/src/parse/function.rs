//! `define` and `declare`. A header is kept despite most mistakes in it, so that its Rust wrapper still
//! exists and causes no further errors.

use ir_model::{Definition, Function, Global, GlobalKind, Name, Symbol, Type, TypeId, convention};

use super::attribute::AttributePlace;
use super::names::undefined_global;
use super::operand::lost_operand;
use super::symbol::Order;
use super::{Grammar, Parsed, Parser, Reported};
use crate::lex::{Kind, Token};
use crate::source::Span;

impl Parser<'_> {
    /// Reads a function, whose first word is the current token.
    pub(super) fn function(&mut self, defined: bool) -> Parsed {
        if !defined && self.skip_debug_intrinsic(1)? {
            return Ok(());
        }
        let first = self.bump().span;
        let mut function = Box::new(Function {
            defined,
            ..Function::default()
        });
        let mut global = self.signature(&mut function)?;
        let clauses = self.clauses(&mut global, &mut function);
        let open = self.opening_brace(defined, clauses);
        function.defined |= matches!(open, Ok(Some(_)));
        if clauses.is_err() && function.defined {
            // What was skipped may have named the personality that a `landingpad` needs.
            function.personality.get_or_insert(lost_operand(first));
        }
        global.kind = GlobalKind::Function(function);
        global.whole = self.since(first);
        let id = self.define_global(global);
        if let Ok(Some(open)) = open {
            self.function_body(open);
            self.scope.body.function = Some(id);
            self.module.tables.globals[id].whole = self.since(first);
            let body = self.leave_scope();
            self.module.bodies.push(body);
        }
        open.map(drop)
    }

    /// Reads as far as the `)` after the parameters.
    fn signature(&mut self, function: &mut Function) -> Parsed<Global> {
        let mut symbol = Symbol::default();
        if !function.defined {
            self.attachments(&mut symbol.attachments)?;
        }
        self.symbol(&mut symbol, true)?;
        function.convention = self.convention()?.unwrap_or(convention::C);
        function.attributes.result = self.attributes(AttributePlace::Result)?;
        let (result, result_span) = self.function_result()?;
        function.result_span = result_span;
        let (name, span) = self.function_name()?;
        let (params, variadic) = self.parameters(function)?;
        self.scope.variadic = variadic;
        let ty = self.intern_type(
            Type::Function {
                result,
                params,
                variadic,
            },
            result_span,
        )?;
        Ok(Global {
            ty,
            symbol,
            ..undefined_global(name, span)
        })
    }

    fn function_result(&mut self) -> Parsed<(TypeId, Span)> {
        if self.at_global() {
            self.report_missing_result_type();
            return Ok((TypeId::UNKNOWN, self.token.span));
        }
        let (ty, span) = self.located_type()?;
        if matches!(self.module.tables.types[ty], Type::Function { .. }) && !self.at_global() {
            return self.fail(
                span,
                "expected the function's name, such as `@f`, before its parameters",
            );
        }
        Ok((self.result_type(ty, span), span))
    }

    /// Reports the function's name that is the current token, before which a type should stand.
    pub(super) fn report_missing_result_type(&mut self) {
        let name = self.quote(self.token.span);
        let message = format!(
            "expected the type of the result before `{name}`, as in `i32 {name}` or `void {name}`"
        );
        self.error(self.token.span, message);
    }

    fn function_name(&mut self) -> Parsed<(Name, Span)> {
        if !matches!(self.token.kind, Kind::Word | Kind::Local)
            || self.peek(1).kind != Kind::OpenParen
        {
            return self.global_name();
        }
        let token = self.bump();
        let name = self.name(token);
        self.error(
            token.span,
            format!("a function's name starts with `@`; write `@{name}`"),
        );
        Ok((name, token.span))
    }

    fn parameters(&mut self, function: &mut Function) -> Parsed<(Vec<TypeId>, bool)> {
        let (mut types, mut variadic) = (Vec::new(), false);
        self.open_after_name()?;
        if self.word == "void" && self.peek(1).kind == Kind::CloseParen {
            let span = self.bump().span;
            self.error(
                span,
                "a function with no parameters is written `()`; remove `void`",
            );
        }
        while !self.eat(Kind::CloseParen) {
            variadic = self.ellipsis()?;
            if !variadic {
                types.push(self.parameter(function)?);
            }
            if self.at_type_word() {
                self.error(self.token.span, "expected `,` between parameters");
                self.scope.lost_numbers = true;
            } else {
                self.separator(Kind::CloseParen)?;
            }
        }
        Ok((types, variadic))
    }

    fn parameter(&mut self, function: &mut Function) -> Parsed<TypeId> {
        let (first, mut name) = (self.token.span, None);
        let mut type_span = first;
        let ty = self.repeatable_type(&mut |parser| {
            let ty = parser.declared_type(function.defined)?;
            type_span = parser.since(first);
            let attributes = parser.attributes(AttributePlace::Parameter)?;
            function.attributes.params.push(attributes);
            name = parser.parameter_name()?;
            Ok(ty)
        })?;
        function.param_spans.push(type_span);
        let definition = Definition::Param(self.scope.body.params.len() as u32);
        let local = self.define_local(name, type_span, definition, ty);
        self.scope.body.params.push(local);
        Ok(ty)
    }

    /// Reads a parameter's type. In a `define`, a lone `%x` that names no type is a parameter whose type is
    /// missing.
    fn declared_type(&mut self, defined: bool) -> Parsed<TypeId> {
        if self.at(Kind::Local) && self.peek(1).kind == Kind::Colon {
            let name = self.quote(self.token.span);
            return self.fail(
                self.token.span,
                format!("a parameter's type comes first, as in `i32 {name}`"),
            );
        }
        if defined && self.at(Kind::Local) && self.at_bare_value() {
            let name = self.name(self.token);
            if self.grammar == Grammar::Module && !self.names_a_type(self.token) {
                self.error(
                    self.token.span,
                    format!("expected a type before `%{name}`, as in `i32 %{name}`"),
                );
                return Ok(TypeId::UNKNOWN);
            }
        }
        self.parameter_type()
    }

    fn parameter_name(&mut self) -> Parsed<Option<Token>> {
        let has_wrong_sigil = self.at(Kind::Global)
            || (self.at(Kind::Word) && !self.at_type_word() && !self.at_boundary());
        if !has_wrong_sigil && !self.at(Kind::Local) {
            return Ok(None);
        }
        let token = self.bump();
        if self.repetition.is_some() {
            return self.fail(
                token.span,
                "a repeated parameter has no name, as it stands for any number of them",
            );
        }
        if has_wrong_sigil {
            let name = self.name(token);
            self.error(
                token.span,
                format!("a parameter's name starts with `%`; write `%{name}`"),
            );
        }
        Ok(Some(token))
    }

    /// Reads what follows the parameters.
    fn clauses(&mut self, global: &mut Global, function: &mut Function) -> Parsed {
        global.symbol.address_space = self.layout.program_address_space;
        global.symbol.unnamed_address = self.unnamed_address();
        if let Some(space) = self.address_space()? {
            global.symbol.address_space = space;
        }
        function.attributes.function = self.attributes(AttributePlace::Function)?;
        let mut order = Order::default();
        loop {
            let first = self.token;
            let rank = if let Some(rank) = self.placement(global)? {
                rank
            } else if self.eat_word("prefalign") {
                // A hint that the C API cannot set.
                self.parenthesised(Self::alignment)?;
                continue;
            } else if self.eat_word("gc") {
                function.collector = Some(self.string()?);
                4
            } else if self.eat_word("prefix") {
                function.prefix = Some(self.constant()?);
                5
            } else if self.eat_word("prologue") {
                function.prologue = Some(self.constant()?);
                6
            } else if self.eat_word("personality") {
                function.personality = Some(self.constant()?);
                7
            } else {
                break;
            };
            self.in_order(&mut order, rank, first);
        }
        match function.defined {
            true => self.attachments(&mut global.symbol.attachments),
            false => Ok(()),
        }
    }

    /// Finds where the body starts, if there is one, even after a mistake in the clauses.
    fn opening_brace(&mut self, defined: bool, clauses: Parsed) -> Parsed<Option<Span>> {
        if clauses.is_ok() && !self.at(Kind::OpenBrace) {
            if !defined {
                return Ok(None);
            }
            if self.entity_at(0) {
                return self.fail(self.previous, "expected a body in `{ … }` after this; a function without one is written `declare`");
            }
            self.report_expected("`{`");
        }
        while !self.at(Kind::OpenBrace) && !self.at_boundary() {
            self.bump();
        }
        if self.entity_at(0) {
            return Err(Reported);
        }
        if !defined && clauses.is_ok() {
            self.error(self.token.span, "a `declare` has no body; write `define`");
        }
        self.eat(Kind::OpenBrace);
        Ok(Some(self.previous))
    }
}
