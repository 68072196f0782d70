//! Random well-typed functions, some of whose instructions can go wrong.

use std::fmt::Write;

use fastrand::Rng;

const INTEGERS: [&str; 6] = ["i8", "i13", "i32", "i64", "i128", "<4 x i32>"];
const STORED: [&str; 5] = ["i1", "i8", "i32", "i64", "<4 x i32>"];

const PRELUDE: &str = "
@table = constant [8 x i32] [i32 1, i32 -2, i32 3, i32 0, i32 5, i32 2, i32 7, i32 1]
@state = global [8 x i32] zeroinitializer

define internal i32 @exchange(ptr %p, i64 %i, i32 %new) {
  %q = getelementptr{ inbounds} i32, ptr %p, i64 %i
  %old = load i32, ptr %q
  store i32 %new, ptr %q
  ret i32 %old
}

define i64 @main(i64 %a, i64 %b, ptr %slice, i64 %len) {
entry:
  %sum = alloca i64
  %spill = alloca ptr
  %array = alloca [8 x i32]
  %cell = alloca i32
  store i64 0, ptr %sum
  store ptr %slice, ptr %spill
  store [8 x i32] zeroinitializer, ptr %array
  {#}store i32 0, ptr %cell
";

/// A module with `i64 @main(i64, i64, ptr, i64)`, whose last two parameters are a `&mut [i32]`.
pub struct Program(String);

impl Program {
    /// `risk` is the chance that an instruction is one that the plain proof must refuse.
    pub fn new(seed: u64, risk: f64) -> Self {
        let values = [("i64", "%a"), ("i64", "%b"), ("i64", "%len")].into_iter();
        let pointers =
            ["%slice", "%slice", "%array", "%array", "@state", "@table"].map(|name| ("ptr", name));
        let values = values
            .chain(pointers)
            .map(|(ty, name)| (ty, name.to_owned()))
            .collect();
        let mut generator = Generator {
            rng: Rng::with_seed(seed),
            risk,
            text: PRELUDE.into(),
            values,
            block: "entry".into(),
            names: 0,
        };
        generator.statements(12, 2);
        generator.line("%result = load i64, ptr %sum\n  ret i64 %result\n}");
        Self(generator.text)
    }

    /// The IR, in which `%cell` is not written at first.
    pub fn text(&self) -> String {
        self.0
            .replace("{#}", "; ")
            .replace("{ ", " ")
            .replace("} ", " ")
    }

    /// The IR without flags, and with `%cell` zeroed: what `text` must mean wherever no guard fails.
    pub fn meaning(&self) -> String {
        let text = self.0.replace("{#}", "");
        let mut pieces = text.split("{ ");
        let start = pieces.next().unwrap().to_owned();
        pieces.fold(start, |text, piece| text + piece.split_once('}').unwrap().1)
    }
}

struct Generator {
    rng: Rng,
    risk: f64,
    /// Flags are written `{ nsw}`, so that they can be left out.
    text: String,
    /// Those that dominate the end of the text, with their types.
    values: Vec<(&'static str, String)>,
    block: String,
    names: usize,
}

impl Generator {
    fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            match self.rng.u8(..12) {
                0 if depth > 0 => self.diamond(depth - 1),
                1 if depth > 0 => self.counted_loop(depth - 1),
                2 => self.conversion(),
                3 => self.lanes(),
                4 => self.cell(),
                5..9 if self.is_risky() => self.memory(),
                _ => self.arithmetic(),
            }
        }
    }

    fn arithmetic(&mut self) {
        let ty = self.pick(&INTEGERS);
        let (opcode, flag) = self.pick(&[
            ("add", "nsw"),
            ("add", "nuw"),
            ("sub", "nsw"),
            ("sub", "nuw"),
            ("mul", "nsw"),
            ("mul", "nuw"),
            ("or", "disjoint"),
            ("xor", ""),
            ("and", ""),
            ("udiv", "exact"),
            ("sdiv", "exact"),
            ("urem", ""),
            ("srem", ""),
            ("shl", "nsw"),
            ("shl", "nuw"),
            ("lshr", "exact"),
            ("ashr", "exact"),
        ]);
        let is_partial = ["div", "rem", "sh"]
            .iter()
            .any(|part| opcode.contains(part));
        let (left, flag) = (self.value(ty), self.flag(flag));
        let right = if is_partial && !(self.is_risky() && self.rng.u8(..4) == 0) {
            self.constant(ty, 1..7)
        } else {
            self.value(ty)
        };
        self.result(ty, format!("{opcode}{flag} {ty} {left}, {right}"));
    }

    fn conversion(&mut self) {
        let (wide, ty) = (self.value("i64"), self.pick(&["i8", "i13", "i32"]));
        if self.is_risky() {
            let float = self.pick(&["float", "double"]);
            let (real, opcode) = (
                self.define(format!("sitofp i64 {wide} to {float}")),
                self.pick(&["fptosi", "fptoui"]),
            );
            let scaled = self.define(format!("fmul {float} {real}, 0.75"));
            self.result(ty, format!("{opcode} {float} {scaled} to {ty}"));
        } else {
            let flag = self.pick(&["nsw", "nuw"]);
            let flag = self.flag(flag);
            self.result(ty, format!("trunc{flag} i64 {wide} to {ty}"));
        }
    }

    fn lanes(&mut self) {
        let (vector, lane) = (self.value("<4 x i32>"), self.value("i32"));
        let index = if self.is_risky() {
            self.index()
        } else {
            self.constant("i64", 0..4)
        };
        self.result(
            "<4 x i32>",
            format!("insertelement <4 x i32> {vector}, i32 {lane}, i64 {index}"),
        );
    }

    fn cell(&mut self) {
        if self.rng.bool() {
            let value = self.value("i32");
            self.line(format!("store i32 {value}, ptr %cell"));
        } else {
            self.result("i32", "load i32, ptr %cell".into());
        }
    }

    fn memory(&mut self) {
        let (pointer, other, index, ty) = (
            self.value("ptr"),
            self.value("ptr"),
            self.index(),
            self.pick(&STORED),
        );
        let align = if ty == "i1" || ty == "i8" { 1 } else { 4 };
        match self.rng.u8(..12) {
            0..3 => {
                let (step, flag) = (self.pick(&["i32", "i32", "i32", "i8", "[2 x i32]"]), self.flag("inbounds"));
                self.result("ptr", format!("getelementptr{flag} {step}, ptr {pointer}, i64 {index}"));
            }
            3..5 if ty != "i1" => self.result(ty, format!("load {ty}, ptr {pointer}, align {align}")),
            3..7 => {
                let value = self.value(ty);
                self.line(format!("store {ty} {value}, ptr {pointer}, align {align}"));
            }
            7 => self.line(format!("store ptr {pointer}, ptr %spill")),
            8 => self.result("ptr", "load ptr, ptr %spill".into()),
            9 => self.result("i32", format!("call i32 @exchange(ptr {pointer}, i64 {index}, i32 9)")),
            10 => self.line(format!("call void @llvm.memmove.p0.p0.i64(ptr {pointer}, ptr {other}, i64 {index}, i1 false)")),
            _ => {
                let moved = self.define(format!("getelementptr{{ inbounds}} i32, ptr {pointer}, i64 {index}"));
                let predicate = self.pick(&["eq", "ult", "uge"]);
                self.result("i1", format!("icmp {predicate} ptr {pointer}, {moved}"));
            }
        }
    }

    fn diamond(&mut self, depth: usize) {
        let (condition, name) = (self.value("i1"), self.name());
        let ty = if self.is_risky() {
            "ptr"
        } else {
            self.pick(&INTEGERS)
        };
        self.line(format!(
            "br i1 {condition}, label %{name}.then, label %{name}.else"
        ));
        let [then, otherwise] = ["then", "else"].map(|arm| {
            let outer = self.values.len();
            self.start(format!("{name}.{arm}"));
            self.statements(3, depth);
            let edge = format!("[{}, %{}]", self.value(ty), self.block);
            self.line(format!("br label %{name}.join"));
            self.values.truncate(outer);
            edge
        });
        self.start(format!("{name}.join"));
        self.result(ty, format!("phi {ty} {then}, {otherwise}"));
    }

    fn counted_loop(&mut self, depth: usize) {
        let (name, start, before) = (self.name(), self.value("ptr"), self.block.clone());
        let end = if self.rng.bool() {
            "%len".to_owned()
        } else {
            self.constant("i64", 1..9)
        };
        self.line(format!("br label %{name}"));
        self.start(name.clone());
        self.line(format!(
            "%{name}.i = phi i64 [0, %{before}], [%{name}.next, %{name}.latch]"
        ));
        self.values.push(("i64", format!("%{name}.i")));
        let walks = self.is_risky();
        if walks {
            self.line(format!(
                "%{name}.p = phi ptr [{start}, %{before}], [%{name}.q, %{name}.latch]"
            ));
            self.line(format!(
                "%{name}.q = getelementptr{{ inbounds}} i8, ptr %{name}.p, i64 4"
            ));
            self.values.push(("ptr", format!("%{name}.p")));
        }
        self.statements(4, depth);
        self.line(format!("br label %{name}.latch"));
        self.start(format!("{name}.latch"));
        self.line(format!("%{name}.next = add i64 %{name}.i, 1"));
        let more = self.define(format!("icmp ult i64 %{name}.next, {end}"));
        self.line(format!("br i1 {more}, label %{name}, label %{name}.done"));
        self.start(format!("{name}.done"));
    }

    /// Defines a value, and folds it into the function's result.
    fn result(&mut self, ty: &'static str, instruction: String) {
        let name = self.define(instruction);
        self.values.push((ty, name.clone()));
        let word = match ty {
            "ptr" => return,
            "i64" => name,
            "i128" => self.define(format!("trunc i128 {name} to i64")),
            "<4 x i32>" => {
                let total = self.define(format!(
                    "call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> {name})"
                ));
                self.define(format!("zext i32 {total} to i64"))
            }
            _ => self.define(format!("sext {ty} {name} to i64")),
        };
        let sum = self.define("load i64, ptr %sum".into());
        let sum = self.define(format!("mul i64 {sum}, 31"));
        let sum = self.define(format!("add i64 {sum}, {word}"));
        self.line(format!("store i64 {sum}, ptr %sum"));
    }

    fn value(&mut self, ty: &'static str) -> String {
        let known: Vec<_> = self
            .values
            .iter()
            .filter(|value| value.0 == ty)
            .map(|value| value.1.clone())
            .collect();
        if ty == "ptr" || ty == "i64" || !known.is_empty() && self.rng.bool() {
            // Later values are the more interesting.
            return known[self
                .rng
                .usize(..known.len())
                .max(self.rng.usize(..known.len()))]
            .clone();
        }
        let word = self.value("i64");
        match ty {
            "i1" => {
                let (predicate, other) = (
                    self.pick(&["eq", "ult", "slt", "sge"]),
                    self.constant("i64", 0..5),
                );
                self.define(format!("icmp {predicate} i64 {word}, {other}"))
            }
            "i128" => self.define(format!("sext i64 {word} to i128")),
            "<4 x i32>" => {
                let lane = self.value("i32");
                self.define(format!(
                    "insertelement <4 x i32> <i32 4, i32 2, i32 1, i32 8>, i32 {lane}, i32 2"
                ))
            }
            _ => self.define(format!("trunc i64 {word} to {ty}")),
        }
    }

    /// A small number, which is now and then negative or too large.
    fn index(&mut self) -> String {
        let word = self.value("i64");
        let low = self.define(format!("and i64 {word}, 3"));
        let shift = self.pick(&[0, 0, 0, 0, 0, -1, 5]);
        self.define(format!("add i64 {low}, {shift}"))
    }

    fn constant(&mut self, ty: &str, range: std::ops::Range<i32>) -> String {
        let number = self.rng.i32(range);
        if ty.starts_with('<') {
            format!("splat (i32 {number})")
        } else {
            number.to_string()
        }
    }

    fn flag(&mut self, flag: &str) -> String {
        if !flag.is_empty() && self.is_risky() && self.rng.u8(..3) == 0 {
            format!("{{ {flag}}}")
        } else {
            String::new()
        }
    }

    fn is_risky(&mut self) -> bool {
        self.rng.f64() < self.risk
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn define(&mut self, instruction: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn start(&mut self, block: String) {
        writeln!(self.text, "{block}:").unwrap();
        self.block = block;
    }

    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "  {}", line.as_ref()).unwrap();
    }
}
