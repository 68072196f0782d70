//! `if`, `loop`, `break` and `continue`, and the braces of all structured control flow.

use ir_model::{Definition, MAX_DEPTH, Name, Operand, Type, TypeId};

use super::operand::lost_operand;
use super::{Grammar, Parsed, Parser};
use crate::desugar::{Construct, Loop, LoopLabel, Marker, Statement};
use crate::lex::{Kind, Token};
use crate::source::Span;

impl Parser<'_> {
    /// Whether a statement that is not an instruction starts here. After `label`, `,` or `=`, such a word is more
    /// likely a name that lacks its `%`.
    pub(super) fn at_structured(&self) -> bool {
        let is_keyword = matches!(
            self.word,
            "var" | "if" | "else" | "elif" | "for" | "loop" | "while" | "break" | "continue"
        );
        is_keyword
            && !self.at_assignment()
            && (self.token.starts_line
                || !(self.follows(Kind::Comma)
                    || self.follows(Kind::Equals)
                    || self.slice(self.previous) == b"label"))
    }

    /// Whether a loop starts this far ahead.
    fn loop_at(&self, ahead: usize) -> bool {
        matches!(self.peek_word(ahead), "for" | "loop" | "while")
    }

    /// Reads a statement that is not an instruction, if one starts here.
    pub(super) fn structured(&mut self) -> bool {
        let label = (self.at(Kind::Label) && self.loop_at(1)).then(|| self.bump());
        if label.is_none() && !self.at_structured() {
            return false;
        }
        let (word, span) = (self.word, self.token.span);
        if self.grammar == Grammar::Instruction {
            let message = format!("`{word}` needs a fragment in braces, `ir!(builder => {{ … }})`");
            self.error(span, message);
        }
        if label.is_none() {
            self.ensure_block(span);
        }
        match word {
            "var" => self.declaration(),
            "if" => self.conditional(),
            "else" | "elif" => self.stray_else(),
            "break" | "continue" => self.loop_exit(),
            _ => self.any_loop(label),
        }
        true
    }

    /// Records a statement that starts at `span` and ends with the last token read.
    pub(super) fn mark(&mut self, statement: Statement, span: Span) {
        let blocks = &self.scope.body.blocks;
        let index = blocks.last().map_or(0, |block| block.instructions.len());
        let position = (blocks.len() - 1, index);
        let marker = Marker {
            statement,
            span,
            whole: self.since(span),
        };
        self.scope.sugar.markers.push((position, marker));
        self.scope.continue_block();
    }

    /// Records for the checker's messages that the tokens from `span` on are the head of a construct.
    pub(super) fn note_construct(&mut self, keyword: &'static str, span: Span) {
        self.constructs.push(Construct {
            keyword,
            head: self.since(span),
            braces: Span::default(),
        });
    }

    fn conditional(&mut self) {
        let mut is_chained = false;
        loop {
            let (first, span) = (self.at, self.bump().span);
            let condition = self.condition();
            let is_valid = self.end_head(first, condition.is_ok());
            let condition = condition.unwrap_or_else(|_| lost_operand(span));
            let index = self.scope.sugar.markers.len();
            let statement = Statement::If {
                condition,
                has_else: false,
                is_chained,
            };
            self.mark(statement, span);
            self.braces("if", span, is_valid);
            if !matches!(self.word, "else" | "elif") {
                break;
            }
            if let Statement::If { has_else, .. } = &mut self.scope.sugar.markers[index].1.statement
            {
                *has_else = true;
            }
            self.mark(Statement::Else, self.previous);
            is_chained = true;
            if self.word == "elif" {
                self.error(self.token.span, "there is no `elif`; write `else if`");
                continue;
            }
            let span = self.bump().span;
            if self.word != "if" {
                self.braces("if", span, true);
                break;
            }
        }
        self.mark(Statement::EndIf, self.previous);
    }

    fn condition(&mut self) -> Parsed<Operand> {
        let span = self.token.span;
        let is_name = self.at(Kind::Local) || self.at(Kind::Splice);
        if is_name && self.peek(1).kind == Kind::OpenBrace {
            let name = self.quote(span);
            return self.fail(
                span,
                format!("expected a type before `{name}`; write `i1 {name}`"),
            );
        }
        if self.opcode_at(0) && !self.token.starts_line {
            return self.nested_instruction(0);
        }
        if self.at(Kind::OpenBrace) || self.at(Kind::OpenParen) {
            return self.expected("a condition, as in `if i1 %c { … }`");
        }
        let condition = self.operand()?;
        match self.module.tables.types[condition.ty] {
            Type::Int(1) | Type::Splice(_) | Type::Unknown => Ok(condition),
            Type::Infer => Ok(Operand {
                ty: TypeId::I1,
                ..condition
            }),
            _ => {
                let found = self.quote(condition.type_span);
                let message = format!(
                    "an `if` tests an `i1`, not `{found}`; compare the value first, with `icmp` or `fcmp`"
                );
                self.fail(condition.type_span, message)
            }
        }
    }

    fn stray_else(&mut self) {
        let (first, span) = (self.at, self.bump().span);
        if self.scope.missing_braces == 0 {
            let word = self.quote(span);
            self.error(
                span,
                format!("this `{word}` does not follow the `}}` of an `if`"),
            );
        }
        self.scope.body.damaged = true;
        self.end_head(first, false);
        self.braces("if", span, false);
    }

    fn any_loop(&mut self, label: Option<Token>) {
        let (first, word, span) = (self.at, self.word, self.token.span);
        let names = self.scope.open_names();
        let label = label.map(|label| self.loop_label(label));
        self.bump();
        let (counter, is_valid) = match word {
            "for" => self.counter(first),
            "while" => {
                let message = "there is no `while`; write `loop { … }`, and leave it with `if i1 %done { break }`";
                self.error(span, message);
                self.scope.body.damaged = true;
                (None, self.end_head(first, false))
            }
            _ => (None, true),
        };
        self.mark(Statement::Loop(Box::new(Loop { label, counter })), span);
        self.scope.loops += 1;
        self.braces(if word == "for" { "for" } else { "loop" }, span, is_valid);
        self.scope.loops -= 1;
        self.scope.close_names(names);
        self.mark(Statement::EndLoop, self.previous);
    }

    /// Defines the labels of `rows: for`. `%rows` itself is left out if a value has that name, as the bound may.
    fn loop_label(&mut self, token: Token) -> LoopLabel {
        let name = self.spelled_name(token);
        if self.scope.is_value(&name) {
            self.ensure_block(token.span);
        } else {
            if self.scope.open {
                self.mark(Statement::FallThrough, token.span);
            }
            self.start_block(Some(token), token.span);
            self.scope.limit_to_braces(name.clone());
        }
        let prefix = name
            .text()
            .map_or_else(|| name.to_string().into(), <[u8]>::to_vec);
        let [exit, latch] = [&b".break"[..], b".continue"].map(|suffix| {
            let name = Name::Text([&prefix, suffix].concat());
            self.scope.limit_to_braces(name.clone());
            let written = Some((name, token.span));
            self.define_name(written, token.span, Definition::Label(0), TypeId::LABEL)
        });
        LoopLabel { name, exit, latch }
    }

    fn loop_exit(&mut self) {
        let (first, word, span) = (self.at, self.word, self.bump().span);
        let has_label = !self.token.starts_line && !self.at_statement();
        if has_label {
            let ahead = usize::from(self.word == "label" || self.at(Kind::Stray));
            let name = self.quote(self.peek(ahead).span);
            let name = name.trim_start_matches('%');
            let message = format!(
                "`{word}` takes no label; for the loop `{name}:`, write `br label %{name}.{word}`"
            );
            self.error(self.token.span, message);
            self.skip_statement(first);
        } else if self.scope.loops == 0 && self.scope.missing_braces == 0 {
            let advice = match self.grammar {
                Grammar::Blocks => {
                    "; for a loop of another fragment, splice its label, as in `br label #exit`"
                }
                _ => "",
            };
            self.error(
                span,
                format!("`{word}` is outside any `for` or `loop`{advice}"),
            );
        }
        if has_label || self.scope.loops == 0 {
            self.scope.may_have_ended = true;
            return self.close_failed_block();
        }

        match word {
            "break" => self.mark(Statement::Break, span),
            _ => self.mark(Statement::Continue, span),
        }
        self.scope.open = false;
    }

    /// After a mistake in the head whose first token has this index, skips to its `{`. Gives `is_valid`.
    pub(super) fn end_head(&mut self, first: usize, is_valid: bool) -> bool {
        if !is_valid {
            // The `{` may have been read as the start of a constant.
            self.seek(first + 1);
            let ends = |parser: &Self| {
                matches!(parser.token.kind, Kind::OpenBrace | Kind::CloseBrace)
                    || parser.at_structured()
                    || (parser.token.starts_line && parser.at_boundary())
            };
            while !ends(self) {
                self.bump();
            }
        }
        is_valid
    }

    /// Reads `{ … }` after the head that starts at `span`. Unless `is_valid`, that head has been reported.
    fn braces(&mut self, keyword: &'static str, span: Span, is_valid: bool) {
        let (open, construct) = (self.token.span, self.constructs.len());
        self.note_construct(keyword, span);
        if !self.at(Kind::OpenBrace) {
            if is_valid {
                self.report_expected("`{`");
            }
            self.scope.missing_braces += 1;
            self.scope.body.damaged = true;
            return;
        }
        if self.depth == MAX_DEPTH {
            _ = self.too_deep::<()>(open);
            return self.skip_braces();
        }
        self.bump();
        let names = self.scope.open_names();
        self.depth += 1;
        self.statements(true);
        self.depth -= 1;
        self.scope.close_names(names);
        self.close_failed_block();
        if !self.eat(Kind::CloseBrace) && !self.scope.body.damaged {
            self.error(open, "this `{` has no closing `}`");
            self.scope.body.damaged = true;
        }
        self.constructs[construct].braces = self.since(open);
    }

    fn skip_braces(&mut self) {
        self.scope.body.damaged = true;
        let mut depth = 0;
        while !self.at(Kind::End) {
            match self.bump().kind {
                Kind::OpenBrace => depth += 1,
                Kind::CloseBrace if depth == 1 => break,
                Kind::CloseBrace => depth -= 1,
                _ => {}
            }
        }
    }
}
