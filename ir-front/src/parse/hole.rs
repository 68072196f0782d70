//! `rust` holes.

use ir_model::opcode::Opcode;
use ir_model::{Definition, Detail, Instruction, MAX_TUPLE, Operand, TypeId};

use super::operand::Allowed;
use super::{Parsed, Parser};
use crate::lex::{Kind, Token};

const EXAMPLE: &str = "as in `rust i32 (%a, %b) { … }` or `rust void () { … }`";

impl Parser<'_> {
    /// `rust i32 (%a, %b) { … }`, after its first word.
    pub(super) fn hole(&mut self, it: &mut Instruction) -> Parsed {
        self.fragments_only(it.span, "a `rust` hole")?;
        let first = self.token.span;
        if self.at(Kind::OpenParen) && !matches!(self.peek(1).kind, Kind::Local | Kind::CloseParen)
        {
            let message =
                "a tuple needs a name for each value, as in `%a, %b = rust (i32, i1) () { … }`";
            return self.fail(first, message);
        }
        if self.at(Kind::OpenBrace) && !self.is_at_struct_and_inputs() {
            return self.expected(&format!(
                "a type and the values that the block uses, {EXAMPLE}"
            ));
        }
        it.head.ty = self.type_with(false)?;
        it.head.type_span = self.since(first);
        self.inputs_and_block(it)
    }

    /// Whether the braces here are followed by `(`, so that they are a struct type and not the Rust block.
    fn is_at_struct_and_inputs(&self) -> bool {
        let mut depth = 0;
        let close = self.tokens[self.at..].iter().position(|token| {
            depth += i32::from(token.kind == Kind::OpenBrace);
            depth -= i32::from(token.kind == Kind::CloseBrace);
            depth == 0
        });
        close.is_some_and(|close| self.peek(close + 1).kind == Kind::OpenParen)
    }

    fn inputs_and_block(&mut self, it: &mut Instruction) -> Parsed {
        if !self.eat(Kind::OpenParen) {
            return self.expected(&format!("the values that the block uses, {EXAMPLE}"));
        }
        self.list(Kind::CloseParen, &mut |parser| {
            parser.hole_input().map(|operand| it.operands.push(operand))
        })?;
        it.head.detail = Detail::Hole(self.expect(Kind::Hole)?.index);
        Ok(())
    }

    /// `%x`, whose type is `_`, or `&%x`, whose type is `ptr`.
    fn hole_input(&mut self) -> Parsed<Operand> {
        let wants_slot = self.slice(self.token.span) == b"&" && self.eat(Kind::Stray);
        if !self.at(Kind::Local) {
            return self.expected("a value or a label with no type, such as `%x`");
        }
        if wants_slot && !self.is_variable(self.token) {
            let name = self.quote(self.token.span);
            let message = format!(
                "only a variable has a slot, and no `var` above declares `{name}`; remove the `&`"
            );
            return self.fail(self.token.span, message);
        }
        let ty = if wants_slot {
            TypeId::PTR
        } else {
            TypeId::INFER
        };
        self.implied(ty, Allowed::Locals)
    }

    /// How many names there are, if the text here is like `%a, %b =`. Too many count as one over the limit.
    pub(super) fn several_results(&self) -> Option<usize> {
        let mut count = 1;
        while self.peek(2 * count - 2).kind == Kind::Local {
            match self.peek(2 * count - 1).kind {
                Kind::Comma if count <= MAX_TUPLE => count += 1,
                Kind::Comma | Kind::Equals if count > 1 => return Some(count),
                _ => break,
            }
        }
        None
    }

    /// `%a, %b = rust (i32, i1) (…) { … }`, which becomes one instruction for each result. They share the number
    /// of the hole, and the first has its inputs.
    pub(super) fn tuple_hole(&mut self) {
        let (first, start) = (self.at, self.token.span);
        self.ensure_block(start);
        let mut names = vec![self.bump()];
        while self.peek(1).kind == Kind::Local && self.eat(Kind::Comma) {
            names.push(self.bump());
        }
        let Ok(elements) = self.tuple_elements(&names) else {
            for name in names {
                self.define_result(Some(name), start, Definition::Missing);
            }
            return self.skip_statement(first);
        };
        for (mut element, name) in elements.into_iter().zip(names) {
            element.whole = self.since(start);
            self.name_result(&mut element, Some(name));
            self.append(element);
        }
    }

    fn tuple_elements(&mut self, names: &[Token]) -> Parsed<Vec<Instruction>> {
        let all_names = self.since(names[0].span);
        self.expect(Kind::Equals)?;
        let span = self.token.span;
        if !self.eat_word("rust") {
            let message = "only a `rust` hole has several results; name one, and take it apart with `extractvalue`";
            return self.fail(all_names, message);
        }
        self.fragments_only(span, "a `rust` hole")?;
        if names.len() > MAX_TUPLE {
            return self.fail(
                all_names,
                format!("a hole gives at most {MAX_TUPLE} values"),
            );
        }
        if !self.eat(Kind::OpenParen) {
            return self.expected("a type for each result, as in `(i32, i1)`");
        }
        let (open, mut elements) = (self.previous, Vec::new());
        self.list(Kind::CloseParen, &mut |parser| {
            let mut element = Instruction::new(Opcode::Rust, Vec::new(), span);
            parser
                .named_type(&mut element)
                .map(|()| elements.push(element))
        })?;
        if elements.len() != names.len() {
            let (expected, found) = (names.len(), elements.len());
            let message = format!("expected {expected} types, one for each result, found {found}");
            return self.fail(self.since(open), message);
        }
        self.inputs_and_block(&mut elements[0])?;
        let hole = elements[0].head.detail.clone();
        for element in &mut elements[1..] {
            element.head.detail = hole.clone();
        }
        self.end_statement().map(|()| elements)
    }
}
