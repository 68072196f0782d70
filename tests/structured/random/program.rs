//! Random structured programs, and an interpreter for them.

use fastrand::Rng;

/// How many turns of loops a program may take before it returns.
pub const FUEL: i64 = 600;
pub const LITERAL_STEPS: [i64; 6] = [1, -1, 2, -3, 127, -128];

pub enum Statement {
    /// Mixes a number and the innermost counter into the hash that the program returns.
    Mix(i64),
    /// Runs the first arm whose bit of the hash is set, or else the last statements.
    If(Vec<(u32, Vec<Statement>)>, Vec<Statement>),
    /// A `for`, or without a range a `loop`.
    Loop(Option<Range>, Vec<Statement>),
    /// Leaves the loop that is this many further out than the innermost.
    Break(usize),
    Continue(usize),
    Return,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub bits: u32,
    pub is_unsigned: bool,
    pub start: i128,
    pub end: i128,
    pub step: i128,
    /// Whether the step is written as a literal, and so may count down.
    pub is_literal: bool,
}

pub fn generate(rng: &mut Rng) -> Vec<Statement> {
    (0..4).flat_map(|_| statements(rng, 0, 0)).collect()
}

fn statements(rng: &mut Rng, depth: usize, loops: usize) -> Vec<Statement> {
    let mut list = Vec::new();
    for _ in 0..rng.usize(1..3) {
        let inner = |rng: &mut Rng, loops| statements(rng, depth + 1, loops);
        list.push(match rng.u8(..10) {
            0..3 if depth < 4 => {
                let arms = (0..rng.usize(1..3)).map(|_| (rng.u32(20..40), inner(rng, loops)));
                let arms = arms.collect();
                Statement::If(
                    arms,
                    if rng.bool() {
                        inner(rng, loops)
                    } else {
                        Vec::new()
                    },
                )
            }
            3..6 if depth < 3 => Statement::Loop(Some(range(rng)), inner(rng, loops + 1)),
            6 if depth < 3 => {
                let mut body = inner(rng, loops + 1);
                body.insert(
                    0,
                    Statement::If(vec![(30, vec![Statement::Break(0)])], Vec::new()),
                );
                Statement::Loop(None, body)
            }
            _ => Statement::Mix(rng.i64(..)),
        });
    }
    match rng.u8(..16) {
        0 | 1 if loops > 0 => list.push(Statement::Break(rng.usize(..loops))),
        2 | 3 if loops > 0 => list.push(Statement::Continue(rng.usize(..loops))),
        4 if depth > 2 => list.push(Statement::Return),
        _ => {}
    }
    list
}

/// A short range that ends at or near an edge of its type, or a long one with a long step.
fn range(rng: &mut Rng) -> Range {
    let (bits, is_unsigned) = (rng.choice([8, 13, 32, 64]).unwrap(), rng.bool());
    let min = if is_unsigned {
        0
    } else {
        -(1i128 << (bits - 1))
    };
    let max = min + (1 << bits) - 1;
    let is_literal = rng.bool();
    let step = match is_literal {
        true => rng.choice(LITERAL_STEPS).unwrap().into(),
        false => rng
            .choice([0, 1, 5, max / 3, max, min, (-2).max(min)])
            .unwrap(),
    };
    let edge = rng.choice([min, max, (min + max) / 2]).unwrap();
    let end = (edge + rng.i128(-2..3)).clamp(min, max);
    let start = (end - step * rng.i128(-1..5) + rng.i128(-2..3)).clamp(min, max);
    Range {
        bits,
        is_unsigned,
        start,
        end,
        step,
        is_literal,
    }
}

impl Range {
    fn counters(self) -> impl Iterator<Item = i128> {
        let counters = std::iter::successors(Some(self.start), move |at| Some(at + self.step));
        counters.take_while(move |&at| match self.step {
            1.. => at < self.end,
            ..=-1 if self.is_literal => at > self.end,
            _ => false,
        })
    }
}

enum Exit {
    Break(usize),
    Continue(usize),
    Return,
}

pub struct Interpreter {
    pub hash: i64,
    pub fuel: i64,
}

impl Interpreter {
    pub fn run(program: &[Statement], seed: i64) -> Self {
        let mut interpreter = Self {
            hash: seed,
            fuel: FUEL,
        };
        _ = interpreter.statements(program, 0);
        interpreter
    }

    fn mix(&mut self, number: i64) {
        self.hash = (self.hash ^ number)
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1);
    }

    fn statements(&mut self, list: &[Statement], counter: i64) -> Result<(), Exit> {
        list.iter().try_for_each(|statement| match statement {
            Statement::Mix(number) => {
                self.mix(number ^ counter);
                Ok(())
            }
            Statement::If(arms, otherwise) => {
                let arm = arms.iter().find(|(bit, _)| self.hash >> bit & 1 == 1);
                self.statements(arm.map_or(otherwise, |(_, body)| body), counter)
            }
            Statement::Loop(Some(range), body) => {
                self.turns(range.counters().map(|at| at as i64), body)
            }
            Statement::Loop(None, body) => self.turns(std::iter::repeat(counter), body),
            Statement::Break(out) => Err(Exit::Break(*out)),
            Statement::Continue(out) => Err(Exit::Continue(*out)),
            Statement::Return => Err(Exit::Return),
        })
    }

    /// Each turn takes fuel, and mixes its counter into the hash.
    fn turns(
        &mut self,
        counters: impl Iterator<Item = i64>,
        body: &[Statement],
    ) -> Result<(), Exit> {
        for counter in counters {
            self.fuel -= 1;
            if self.fuel == 0 {
                return Err(Exit::Return);
            }
            self.mix(counter);
            match self.statements(body, counter) {
                Ok(()) | Err(Exit::Continue(0)) => {}
                Err(Exit::Break(0)) => break,
                Err(Exit::Break(out)) => return Err(Exit::Break(out - 1)),
                Err(Exit::Continue(out)) => return Err(Exit::Continue(out - 1)),
                Err(Exit::Return) => return Err(Exit::Return),
            }
        }
        Ok(())
    }
}
