//! The head of a `for`: `unsigned i64 %i = 0 to %n step 2`.

use ir_model::{Int, LoopRange, Operand, Type, TypeId, Value};

use super::operand::lost_operand;
use super::scope::Mutability;
use super::{Parsed, Parser};
use crate::desugar::Counter;
use crate::lex::Kind;
use crate::source::Span;

const EXAMPLE: &str = "`for i64 %i = 0 to %n { … }`";

fn loop_range([start, end, _]: &[Operand; 3], is_unsigned: bool, counts_down: bool) -> LoopRange {
    LoopRange {
        bounds: [start.value.clone(), end.value.clone()],
        is_unsigned,
        counts_down,
    }
}

impl Parser<'_> {
    /// Reads the head of the `for` that has this index, and says whether it is valid. The counter is defined
    /// despite mistakes, so that its uses are not reported.
    pub(super) fn counter(&mut self, first: usize) -> (Option<Counter>, bool) {
        let is_unsigned = self.eat_word("unsigned");
        let head = self.typed_name(EXAMPLE).and_then(|(ty, type_span, name)| {
            Ok((name, self.bounds_and_step(ty, type_span, is_unsigned)?))
        });
        let is_valid = self.end_head(first, head.is_ok());
        let span = self.tokens[first].span;
        let (name, (mut operands, counts_down)) = match head {
            Ok(head) => head,
            Err(_) => match self.name_in_failed_head(first) {
                Some(name) => (name, ([span; 3].map(lost_operand), false)),
                None => {
                    self.scope.body.damaged = true;
                    return (None, false);
                }
            },
        };
        let local = self.define_typed(name, operands[0].ty, Mutability::Counter);
        for operand in &mut operands {
            self.refuse_own_name("for", local, operand);
        }
        let range = loop_range(&operands, is_unsigned, counts_down);
        let is_spliced = matches!(self.module.tables.types[operands[0].ty], Type::Splice(_))
            || range.bounds.iter().any(|it| matches!(it, Value::Splice(_)));

        let [start, end, step] = operands;
        let counter = Counter {
            local,
            spliced_range: is_spliced.then(|| Box::new(range)),
            is_unsigned,
            start,
            end,
            step,
            counts_down,
        };
        (Some(counter), is_valid)
    }

    /// Reads the start, the end and the step, and says whether they count down.
    fn bounds_and_step(
        &mut self,
        ty: TypeId,
        type_span: Span,
        is_unsigned: bool,
    ) -> Parsed<([Operand; 3], bool)> {
        let start = self.range_operand(ty, type_span)?;
        if !self.eat_word("to") {
            return self.expected(&format!("`to` and a bound, as in {EXAMPLE}"));
        }
        let end = self.range_operand(ty, type_span)?;
        let step = match self.eat_word("step") {
            true => self.range_operand(ty, type_span)?,
            false => Operand::new(ty, Value::Int(Int::Small(1)), type_span),
        };
        let mut operands = [start, end, step];
        self.infer_type(&mut operands)?;
        let bits = match self.module.tables.types[operands[0].ty] {
            Type::Int(bits) => Some(bits),
            Type::Splice(_) | Type::Unknown => None,
            _ => {
                let found = self.spell(operands[0].ty);
                let message = format!(
                    "the counter of a `for` is an integer, not `{found}`; write a `loop` with a `var`"
                );
                return self.fail(type_span, message);
            }
        };
        let counts_down = self.take_sign(&mut operands[2])?;
        if let Some(bits) = bits {
            self.check_literals(&operands, bits, is_unsigned, counts_down)?;
        }
        Ok((operands, counts_down))
    }

    /// Unlike an instruction's, a literal here is not cut to the width of its type.
    fn range_operand(&mut self, ty: TypeId, type_span: Span) -> Parsed<Operand> {
        match self.token.kind {
            Kind::OpenBrace => self.expected("a value"),
            Kind::Int => Ok(Operand {
                ty,
                value: Value::Int(self.int()?),
                span: self.previous,
                type_span,
            }),
            _ => self.untyped(ty, type_span),
        }
    }

    /// Removes the sign of a literal step, and says whether it was negative.
    fn take_sign(&mut self, step: &mut Operand) -> Parsed<bool> {
        let magnitude = match &step.value {
            Value::Int(Int::Small(0)) | Value::Zero | Value::Bool(false) => {
                return self.fail(step.span, "a step of zero never reaches the bound");
            }
            &Value::Int(Int::Small(value @ ..0)) => {
                let magnitude = value.unsigned_abs();
                vec![magnitude as u64, (magnitude >> 64) as u64]
            }
            Value::Int(Int::Big {
                negative: true,
                words,
            }) => words.clone(),
            _ => return Ok(false),
        };
        step.value = Value::Int(Int::from_magnitude(false, magnitude));
        Ok(true)
    }

    /// Reports a literal that the counter cannot hold, and a bound whose sign puts it at the wrong end.
    fn check_literals(
        &mut self,
        operands: &[Operand; 3],
        bits: u32,
        is_unsigned: bool,
        counts_down: bool,
    ) -> Parsed {
        let literal = |operand: &Operand| match &operand.value {
            Value::Int(int) => Some(int.clone()),
            _ => None,
        };
        for operand in operands {
            if literal(operand).is_some_and(|int| !int.fits(bits)) {
                let text = self.quote(operand.span);
                let message = format!("`{text}` does not fit in `i{bits}`; use a wider counter");
                return self.fail(operand.span, message);
            }
        }
        let numbers = [0, 1].map(|index| literal(&operands[index]));
        let range = loop_range(operands, is_unsigned, counts_down);
        let Some((index, problem)) =
            range.misread_bound(numbers.each_ref().map(Option::as_ref), bits)
        else {
            return Ok(());
        };
        let span = operands[index].span;
        let message = format!("`{}` {problem}", self.quote(span));
        self.fail(span, message)
    }
}
