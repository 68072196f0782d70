//! `loop`, `for`, `break` and `continue`.
//!
//! The counter of a `for` is a `phi` in the loop's header. The latch, where `continue` goes, steps it.

use ir_model::opcode::Opcode;
use ir_model::{Detail, Int, IntPredicate, LocalId, Operand, Type, TypeId, Value};

use super::lowering::Lowering;
use super::{Counter, Loop};
use crate::source::Span;

/// A loop whose `}` is still to come.
pub(super) struct OpenLoop {
    /// Where `continue` goes. For a `loop`, that is the header.
    pub latch: LocalId,
    pub exit: LocalId,
    counted: Option<CountedLoop>,
}

struct CountedLoop {
    counter: Counter,
    test: ExitTest,
    prefix: String,
    /// The index of the header's block.
    header: usize,
    span: Span,
    whole: Span,
}

/// How a `for` stops before its counter wraps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ExitTest {
    /// The header compares the counter with the bound. No step from inside the bound can wrap.
    Bound,
    /// As `Bound`, and the latch leaves if the step wrapped. Where the bound is a slice's length, LLVM drops
    /// that test and the guards; elsewhere the second exit keeps it from vectorising.
    BoundAndWrap,
    /// The bound is compared before the loop, and the latch goes on if it is over a step away. LLVM vectorises
    /// this for any bound, but does not see that guards are needless.
    Distance,
}

impl Lowering<'_> {
    pub fn start_loop(&mut self, Loop { label, counter }: Loop) {
        let kind = match (&label, &counter) {
            (Some(label), _) => label.name.to_string(),
            (None, Some(counter)) => format!("for.{}", self.body.locals[counter.local].name),
            (None, None) => "loop".to_owned(),
        };
        let prefix = self.prefix(&kind.replace('"', ""));
        let (latch, exit) = match &label {
            Some(label) => (label.latch, label.exit),
            None => {
                let suffix = if counter.is_some() { ".continue" } else { "" };
                let latch = self.new_label(format!("{prefix}{suffix}"));
                (latch, self.new_label(format!("{prefix}.break")))
            }
        };
        let counted = counter.map(|counter| self.start_counting(counter, prefix, exit));
        if counted.is_none() {
            self.jump(latch);
            self.start_block(latch);
        }
        self.open_braces();
        self.loops.push(OpenLoop {
            latch,
            exit,
            counted,
        });
    }

    /// `break` or `continue`: jumps to one of the innermost loop's labels.
    pub fn jump_in_loop(&mut self, target: fn(&OpenLoop) -> LocalId) {
        self.jump(target(&self.loops[self.loops.len() - 1]));
    }

    pub fn end_loop(&mut self) {
        let open = self.loops.pop().expect("the parser pairs braces");
        // With no `continue`, the counter is stepped at the end of the body.
        let has_latch = open.counted.is_none() || self.is_used(open.latch);
        if has_latch {
            self.jump_if_open(open.latch);
        }
        self.close_braces();
        if let Some(counted) = open.counted {
            self.start_block_if_used(open.latch);
            if self.is_open() {
                let brace = self.span;
                (self.span, self.whole) = (counted.span, counted.whole);
                self.step_counter(&counted, open.exit);
                (self.span, self.whole) = (brace, brace);
            }
        }
        self.start_block_if_used(open.exit);
    }

    /// Writes the way into a `for` and its header, and starts its body.
    fn start_counting(
        &mut self,
        mut counter: Counter,
        prefix: String,
        exit: LocalId,
    ) -> CountedLoop {
        for operand in [&mut counter.start, &mut counter.end, &mut counter.step] {
            self.load_variables(operand);
        }
        if let Some(range) = counter.spliced_range.take() {
            let first = self.new_local(counter.local, TypeId::UNKNOWN, format!("{prefix}.first"));
            let mut cast = self.generated(Opcode::BitCast, vec![counter.start.clone()]);
            (cast.head.ty, cast.head.type_span) = (counter.start.ty, counter.start.type_span);
            (cast.head.result, cast.head.detail) = (Some(first), Detail::Range(range));
            self.push(cast);
        }
        let header = self.new_label(format!("{prefix}.head"));
        let body = self.new_label(format!("{prefix}.body"));
        let counted = CountedLoop {
            test: self.exit_test(&counter),
            counter,
            prefix,
            header: 0,
            span: self.span,
            whole: self.whole,
        };
        match self.entry_condition(&counted) {
            Some(condition) => self.branch(condition, header, exit),
            None => self.jump(header),
        }

        let (counter, before) = (&counted.counter, self.current_label());
        let index = self.body.blocks.len();
        self.start_block(header);
        let operands = vec![counter.start.clone(), self.target(before)];
        let mut phi = self.generated(Opcode::Phi, operands);
        (phi.head.ty, phi.head.type_span) = (counter.start.ty, counter.start.type_span);
        phi.head.result = Some(counter.local);
        self.push(phi);
        if counted.test == ExitTest::Distance {
            self.jump(body);
        } else {
            let operands = [&counter.value(self.span), &counter.end];
            let more = self.compare(&counted, "more", counter.predicate(), operands);
            self.branch(more, body, exit);
        }
        self.start_block(body);
        CountedLoop {
            header: index,
            ..counted
        }
    }

    fn exit_test(&self, counter: &Counter) -> ExitTest {
        let cannot_wrap = match (&counter.step.value, &counter.end.value) {
            (Value::Int(Int::Small(1)), _) => true,
            (&Value::Int(Int::Small(step)), &Value::Int(Int::Small(end)))
                if let Type::Int(bits @ ..=64) = self.types[counter.end.ty] =>
            {
                // Counted from the type's least value, the counter is in `0..size`.
                let size = 1i128 << bits;
                let bias = if counter.is_unsigned { 0 } else { size / 2 };
                let end = end.wrapping_add(bias).rem_euclid(size);
                match counter.counts_down {
                    true => step <= end + 1,
                    false => step <= size - end,
                }
            }
            _ => false,
        };
        match (cannot_wrap, self.has_guards) {
            (true, _) => ExitTest::Bound,
            (false, true) => ExitTest::BoundAndWrap,
            (false, false) => ExitTest::Distance,
        }
    }

    /// What must hold for the loop to start. A step that is not a literal must be positive.
    fn entry_condition(&mut self, counted: &CountedLoop) -> Option<Operand> {
        let counter = &counted.counter;
        let advances = (!matches!(counter.step.value, Value::Int(_))).then(|| {
            let zero = Operand::new(counter.step.ty, Value::Int(Int::Small(0)), self.span);
            let operands = [&zero, &counter.step];
            self.compare(counted, "advances", counter.predicate(), operands)
        });
        let any = (counted.test == ExitTest::Distance).then(|| {
            let operands = [&counter.start, &counter.end];
            self.compare(counted, "any", counter.predicate(), operands)
        });
        match (advances, any) {
            (Some(advances), Some(any)) => {
                Some(self.compute(counted, "runs", Opcode::And, [&advances, &any]))
            }
            (advances, any) => advances.or(any),
        }
    }

    /// Writes the latch.
    fn step_counter(&mut self, counted: &CountedLoop, exit: LocalId) {
        let counter = &counted.counter;
        let value = counter.value(self.span);
        let (opcode, high, low) = match counter.counts_down {
            true => (Opcode::Sub, &value, &counter.end),
            false => (Opcode::Add, &counter.end, &value),
        };
        let next = self.compute(counted, "next", opcode, [&value, &counter.step]);
        let again = match counted.test {
            ExitTest::Bound => None,
            ExitTest::BoundAndWrap => {
                Some(self.compare(counted, "again", counter.predicate(), [&value, &next]))
            }
            ExitTest::Distance => {
                let left = self.compute(counted, "left", Opcode::Sub, [high, low]);
                Some(self.compare(counted, "again", IntPredicate::Ugt, [&left, &counter.step]))
            }
        };
        let header = self.body.blocks[counted.header].label;
        match again {
            Some(again) => self.branch(again, header, exit),
            None => self.jump(header),
        }
        let edge = [next, self.target(self.current_label())];
        let phi = &mut self.body.blocks[counted.header].instructions[0];
        phi.operands.extend(edge);
    }

    fn compare(
        &mut self,
        counted: &CountedLoop,
        name: &str,
        predicate: IntPredicate,
        operands: [&Operand; 2],
    ) -> Operand {
        let mut result = self.compute(counted, name, Opcode::ICmp, operands);
        self.last_instruction().head.detail = Detail::IntPredicate(predicate);
        result.ty = TypeId::I1;
        result
    }

    /// Appends an instruction with two operands, and gives its result with their type.
    fn compute(
        &mut self,
        counted: &CountedLoop,
        name: &str,
        opcode: Opcode,
        operands: [&Operand; 2],
    ) -> Operand {
        let name = format!("{}.{name}", counted.prefix);
        let result = self.new_local(counted.counter.local, TypeId::UNKNOWN, name);
        let mut instruction = self.generated(opcode, operands.map(Operand::clone).into());
        instruction.head.result = Some(result);
        self.push(instruction);
        Operand::new(operands[0].ty, Value::Local(result), self.span)
    }
}

impl Counter {
    fn value(&self, span: Span) -> Operand {
        Operand::new(self.start.ty, Value::Local(self.local), span)
    }

    /// The test that one value comes before another in the loop's direction.
    fn predicate(&self) -> IntPredicate {
        match (self.is_unsigned, self.counts_down) {
            (false, false) => IntPredicate::Slt,
            (false, true) => IntPredicate::Sgt,
            (true, false) => IntPredicate::Ult,
            (true, true) => IntPredicate::Ugt,
        }
    }
}
