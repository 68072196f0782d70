//! Bodies: labels, results and the blocks that they fall into.

use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::{Block, Definition, Instruction, Operand, Type, TypeId, Value};

use super::cursor::spellings;
use super::{Grammar, Parsed, Parser, Reported};
use crate::lex::{Kind, Token};
use crate::source::Span;

impl Parser<'_> {
    /// Reads the blocks of a function, after its `{`, and the `}`.
    pub(super) fn function_body(&mut self, open: Span) {
        self.blocks();
        if self.eat(Kind::CloseBrace) || self.scope.failed {
            return;
        }
        if self.scope.sugar.markers.is_empty() {
            self.error(open, "this function has no closing `}`");
        } else if !std::mem::replace(&mut self.scope.body.damaged, true) {
            self.error(
                open,
                "this function, or an `if` or a loop in it, has no closing `}`",
            );
        }
    }

    /// Reads the code of a fragment that emits where the builder stands.
    pub(super) fn fragment_body(&mut self) {
        if self.grammar == Grammar::Instruction {
            self.single_instruction();
        } else {
            self.blocks();
        }
        let body = self.leave_scope();
        self.module.bodies.push(body);
    }

    fn single_instruction(&mut self) {
        let advice = "for labels or several instructions, write `ir!(builder => { … })`";
        self.ensure_block(self.token.span);
        if self.at(Kind::Label) {
            self.error(
                self.token.span,
                format!("expected one instruction; {advice}"),
            );
        } else if !self.structured() {
            self.statement();
            if !self.entity_at(0) && !self.scope.failed {
                self.error(
                    self.token.span,
                    format!("expected the end of the instruction; {advice}"),
                );
            }
        }
        while !self.entity_at(0) {
            self.bump();
        }
    }

    fn blocks(&mut self) {
        self.statements(self.grammar != Grammar::Blocks);
        // A `}` that is not the last may belong to a `{` that has been reported as missing.
        while self.scope.missing_braces > 0 && self.at(Kind::CloseBrace) && !self.entity_at(1) {
            self.scope.missing_braces -= 1;
            self.bump();
            self.statements(true);
        }
        if self.scope.body.blocks.is_empty() {
            self.ensure_block(self.token.span);
        }
        self.close_failed_block();
    }

    /// Reads labels and statements, up to a `}` if they are in braces.
    pub(super) fn statements(&mut self, in_braces: bool) {
        while !(self.entity_at(0) || (in_braces && self.at(Kind::CloseBrace))) {
            if self.structured() {
                continue;
            }
            match self.block_label() {
                Some(label) => self.start_block(Some(label), label.span),
                None if self.several_results().is_some() => self.tuple_hole(),
                None => self.statement(),
            }
        }
    }

    fn block_label(&mut self) -> Option<Token> {
        let kind = self.token.kind;
        match kind {
            Kind::Label => Some(self.bump()),
            Kind::Local | Kind::Word
                if matches!(self.peek(1).kind, Kind::Colon)
                    && self.peek(2).kind != Kind::Equals =>
            {
                let label = self.bump();
                self.bump();
                let name = self.quote(label.span);
                self.error(
                    self.since(label.span),
                    format!("a label is defined as `{}:`", name.trim_start_matches('%')),
                );
                Some(label)
            }
            Kind::Word if self.at_label_without_colon() => {
                self.error(
                    self.token.span,
                    format!("a label ends with a colon; write `{}:`", self.word),
                );
                Some(self.bump())
            }
            _ => None,
        }
    }

    /// Whether this looks like a label without its colon: a word unlike any opcode, alone on the first line
    /// of a block.
    fn at_label_without_colon(&mut self) -> bool {
        let alone = self.token.starts_line
            && self.peek(1).starts_line
            && self.peek(1).kind != Kind::CloseBrace;
        alone
            && !self.scope.open
            && self.word != "return"
            && self.nearest(spellings::<Opcode>()).is_none()
    }

    /// Code that follows a terminator, or comes first, starts a block with no label.
    pub(super) fn ensure_block(&mut self, place: Span) {
        if !self.scope.open {
            self.start_block(None, place);
        }
    }

    pub(super) fn start_block(&mut self, label: Option<Token>, place: Span) {
        self.close_failed_block();
        let definition = Definition::Label(self.scope.body.blocks.len() as u32);
        let label = self.define_local(label, place, definition, TypeId::LABEL);
        self.scope.body.blocks.push(Block {
            label,
            instructions: Vec::new(),
        });
        self.scope.continue_block();
    }

    /// If the instruction that failed to parse may have been the terminator, ends the block with a jump to an
    /// unknown label. The missing edges can hide dominance errors, but never cause one.
    pub(super) fn close_failed_block(&mut self) {
        if self.scope.open && self.scope.may_have_ended {
            let label = Operand::new(TypeId::LABEL, Value::Error, self.previous);
            self.append(Instruction::new(Opcode::Br, vec![label], self.previous));
        }
    }

    pub(super) fn append(&mut self, instruction: Instruction) {
        self.scope.open = !instruction.opcode.is_terminator();
        if let Some(block) = self.scope.body.blocks.last_mut() {
            block.instructions.push(instruction);
        }
    }

    /// Reads an instruction with its result, or skips it after a mistake.
    fn statement(&mut self) {
        let is_nameless = self.skip_before_result();
        let (first, start) = (self.at, self.token.span);
        let mut opcode = None;
        let result = self.result_name();
        if result.is_some() {
            self.ensure_block(start);
        }
        let failed = self.statement_rest(result, start, &mut opcode).is_err();
        if is_nameless {
            self.module.lost.insert(start);
            self.scope.lost_numbers = true;
        }
        if failed {
            self.skip_failed_statement(first, result, opcode);
        } else {
            (self.scope.failed, self.scope.may_have_ended) = (false, false);
        }
    }

    /// Skips the statement whose first token has this index. Its result is still defined, so that uses of it
    /// are not reported.
    fn skip_failed_statement(
        &mut self,
        first: usize,
        result: Option<Token>,
        opcode: Option<Opcode>,
    ) {
        let start = self.tokens[first].span;
        if self.scope.body.blocks.is_empty() {
            self.ensure_block(start);
        }
        match result {
            Some(_) => {
                self.define_result(result, start, Definition::Missing);
            }
            None => self.scope.lost_numbers |= opcode.is_none_or(may_have_value),
        }
        self.scope.failed = true;
        self.scope.may_have_ended |= opcode.is_none_or(|opcode| {
            opcode.is_terminator() || matches!(opcode, Opcode::Rust | Opcode::Yield)
        });
        self.scope.body.damaged |= opcode == Some(Opcode::LandingPad);
        self.skip_statement(first);
        if opcode.is_some_and(Opcode::is_terminator) {
            self.close_failed_block();
        }
    }

    /// Skips the start of `i32 %x = …`, `let %x = …` or `= …`. Gives `true` for `= …`.
    fn skip_before_result(&mut self) -> bool {
        if self.at(Kind::Equals) && self.opcode_at(1) {
            self.error(
                self.token.span,
                "expected a name before `=`, such as `%result`",
            );
            self.bump();
            return true;
        }
        let name = self.peek(1);
        if matches!((self.token.kind, name.kind), (Kind::Word, Kind::Local))
            && self.peek(2).kind == Kind::Equals
            && !name.starts_line
            && !self.opcode_at(0)
        {
            let message = format!(
                "nothing comes before the name of a result; remove `{}`",
                self.word
            );
            self.error(self.token.span, message);
            self.bump();
        }
        false
    }

    fn result_name(&mut self) -> Option<Token> {
        if self.at(Kind::Local)
            && matches!(
                (self.peek(1).kind, self.peek(2).kind),
                (Kind::Colon, Kind::Equals)
            )
        {
            let (name, colon, equals) = (self.bump(), self.bump(), self.bump());
            self.error(colon.span.to(equals.span), "expected `=`, found `:=`");
            return Some(name);
        }
        if self.at_result_without_equals() {
            let name = self.bump();
            self.report_found("`=`");
            return Some(name);
        }
        if !matches!(self.token.kind, Kind::Local | Kind::Global | Kind::Word)
            || !self.at_assignment()
        {
            return None;
        }
        let name = self.bump();
        self.bump();
        if name.kind != Kind::Local {
            let text = self.quote(name.span);
            self.error(
                name.span,
                format!(
                    "a result's name starts with `%`; write `%{}`",
                    text.trim_start_matches('@')
                ),
            );
        }
        if name.kind == Kind::Global {
            self.mark_global_unparsed(name);
        }
        Some(name)
    }

    fn statement_rest(
        &mut self,
        result: Option<Token>,
        start: Span,
        opcode: &mut Option<Opcode>,
    ) -> Parsed {
        if result.is_none() && self.skip_non_instruction()? {
            return Ok(());
        }
        if let Some(name) = result.filter(|&name| self.is_assignable(name))
            && self.at_assigned_value()
        {
            *opcode = Some(Opcode::Store);
            return self.assignment(name);
        }
        let mut it = self.opcode()?;
        *opcode = Some(it.opcode);
        self.ensure_block(start);
        self.instruction(&mut it)?;
        if !self.token.starts_line && !self.at_statement() {
            return self.expected("`,` or the end of the instruction");
        }
        it.whole = self.since(start);
        self.name_result(&mut it, result);
        self.append(it);
        Ok(())
    }

    /// Skips anything in a body that is not an instruction, and says whether it skipped something.
    fn skip_non_instruction(&mut self) -> Parsed<bool> {
        if self.word == "uselistorder" {
            self.refuse(self.token.span, "`uselistorder` directives");
            self.bump();
            while !(self.eat(Kind::CloseBrace) || self.at_boundary()) {
                self.bump();
            }
            return Ok(true);
        }
        if self.grammar == Grammar::Blocks && self.at(Kind::Local) && self.peek(1).kind == Kind::End
        {
            let name = self.quote(self.token.span);
            let message = format!("a fragment returns a value with `yield`; write `yield {name}`");
            return self.fail(self.token.span, message);
        }
        if self.at(Kind::Local) || self.at(Kind::CloseBrace) {
            self.report_found("an instruction");
            return Err(Reported);
        }
        self.skip_debug_statement()
    }

    /// Reports anything but another statement after a `var` or an assignment.
    pub(super) fn end_statement(&mut self) -> Parsed {
        match self.token.starts_line || self.at_statement() {
            true => Ok(()),
            false => self.expected("the end of the statement"),
        }
    }

    /// Whether the current token can follow an instruction.
    pub(super) fn at_statement(&self) -> bool {
        let ends = matches!(self.token.kind, Kind::Splice | Kind::CloseBrace);
        ends || self.opcode_at(0) || self.at_assignment() || self.at_boundary()
    }

    pub(super) fn name_result(&mut self, it: &mut Instruction, result: Option<Token>) {
        let ty = match &self.module.tables.types[it.head.ty] {
            Type::Function { result, .. } => *result,
            _ => it.head.ty,
        };
        let is_call = it.opcode.form() == Form::Call || it.opcode == Opcode::Rust;
        if may_have_value(it.opcode) && !(is_call && ty == TypeId::VOID) {
            let blocks = &self.scope.body.blocks;
            let index = blocks.last().map_or(0, |block| block.instructions.len()) as u32;
            let definition = Definition::Result {
                block: blocks.len() as u32 - 1,
                index,
            };
            it.head.result = Some(self.define_result(result, it.span, definition));
        } else if let Some(name) = result {
            let kind = if is_call { " of type `void`" } else { "" };
            let message = format!(
                "a `{}`{kind} has no value to name; remove `{} =`",
                it.opcode.keyword(),
                self.quote(name.span)
            );
            self.error(name.span, message);
            self.define_result(result, name.span, Definition::Missing);
        }
    }
}

fn may_have_value(opcode: Opcode) -> bool {
    match opcode {
        Opcode::Store | Opcode::Fence | Opcode::Yield | Opcode::DbgDeclare | Opcode::DbgValue => {
            false
        }
        _ => opcode.form() == Form::Call || !opcode.is_terminator(),
    }
}
