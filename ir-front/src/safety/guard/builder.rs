//! Appends instructions to a body, much as LLVM's builder does.

use ir_model::opcode::{Form, Opcode};
use ir_model::*;

use super::globals::Globals;
use crate::source::Span;

pub(super) struct Builder<'w, 's> {
    pub globals: &'w mut Globals<'s>,
    /// The span of the instruction that is being rewritten.
    pub span: Span,
    pub i64: TypeId,
    pub blocks: Vec<Block>,
    locals: Table<LocalId, Local>,
    /// The blocks that report faults, which go last.
    pub faults: Vec<Block>,
}

impl<'w, 's> Builder<'w, 's> {
    pub fn new(globals: &'w mut Globals<'s>, locals: Table<LocalId, Local>, span: Span) -> Self {
        let i64 = globals.int(64);
        Self {
            globals,
            span,
            i64,
            blocks: Vec::new(),
            locals,
            faults: Vec::new(),
        }
    }

    /// The finished body, with the position of each local's definition brought up to date.
    pub fn finish(mut self, function: GlobalId, params: Vec<LocalId>) -> Body {
        self.blocks.append(&mut self.faults);
        for (index, &param) in (0..).zip(&params) {
            self.locals[param].definition = Definition::Param(index);
        }
        let mut body = Body {
            function: Some(function),
            params,
            locals: self.locals,
            blocks: self.blocks,
            damaged: false,
        };
        body.locate_definitions();
        body
    }

    pub fn operand(&self, ty: TypeId, value: Value) -> Operand {
        Operand::new(ty, value, self.span)
    }

    pub fn local(&self, local: LocalId) -> Operand {
        self.operand(self.locals[local].ty, Value::Local(local))
    }

    /// A local that is yet to be defined. LLVM makes its name unique.
    pub fn fresh(&mut self, ty: TypeId, name: &str) -> LocalId {
        self.add_local(ty, Name::Text(format!("checked.{name}").into_bytes()))
    }

    fn add_local(&mut self, ty: TypeId, name: Name) -> LocalId {
        self.locals.push(Local {
            name,
            definition: Definition::Missing,
            ty,
            span: self.span,
        })
    }

    /// A scalar, or a vector that has it in every lane.
    pub fn splat(&self, ty: TypeId, value: Value) -> Operand {
        match self.globals.tables.types[ty] {
            Type::Vector { element, .. } => {
                self.operand(ty, Value::Splat(Box::new(self.operand(element, value))))
            }
            _ => self.operand(ty, value),
        }
    }

    pub fn int(&self, ty: TypeId, value: impl Into<i128>) -> Operand {
        self.splat(ty, Value::Int(Int::Small(value.into())))
    }

    pub fn const_i64(&self, value: impl Into<i128>) -> Operand {
        self.int(self.i64, value)
    }

    pub fn bool(&self, value: bool) -> Operand {
        self.operand(TypeId::I1, Value::Bool(value))
    }

    pub fn start_block(&mut self, label: LocalId) {
        self.blocks.push(Block {
            label,
            instructions: Vec::new(),
        });
    }

    pub fn push(&mut self, instruction: Instruction) -> &mut Instruction {
        self.blocks
            .last_mut()
            .expect("a block is open")
            .instructions
            .push_mut(instruction)
    }

    /// Appends an instruction, with the type that it names if that is its result's. Flags and other details are
    /// the caller's to fill in.
    pub fn emit(
        &mut self,
        opcode: Opcode,
        operands: Vec<Operand>,
        result: Option<LocalId>,
    ) -> &mut Head {
        let mut instruction = Instruction::new(opcode, operands, self.span);
        instruction.head.result = result;
        if let Some(result) = result
            && (opcode.form() == Form::Cast
                || matches!(opcode, Opcode::Load | Opcode::Phi | Opcode::Call))
        {
            instruction.head.ty = self.locals[result].ty;
        }
        if let Opcode::Load | Opcode::Store = opcode {
            instruction.head.detail = access_detail(None);
        }
        &mut self.push(instruction).head
    }

    /// Appends an instruction that has a value of type `ty`.
    pub fn compute(&mut self, opcode: Opcode, ty: TypeId, operands: Vec<Operand>) -> Operand {
        let result = self.add_local(ty, Name::Number(0));
        self.emit(opcode, operands, Some(result));
        self.local(result)
    }

    /// The head of the instruction that was appended last.
    pub fn last_head(&mut self) -> &mut Head {
        let last = self
            .blocks
            .last_mut()
            .and_then(|block| block.instructions.last_mut());
        &mut last.expect("an instruction has just been appended").head
    }

    pub fn binary(&mut self, opcode: Opcode, left: &Operand, right: &Operand) -> Operand {
        self.compute(opcode, left.ty, vec![left.clone(), right.clone()])
    }

    pub fn not(&mut self, condition: &Operand) -> Operand {
        self.binary(Opcode::Xor, condition, &self.bool(true))
    }

    /// `left - right`, or 0 if that would be negative as unsigned numbers.
    pub fn saturating_sub(&mut self, left: &Operand, right: &Operand) -> Operand {
        match right.value {
            Value::Int(Int::Small(0)) => left.clone(),
            _ => self.intrinsic("usub.sat", left.ty, vec![left.clone(), right.clone()]),
        }
    }

    /// Whether a signed value is outside `-limit..limit`.
    pub fn is_beyond(&mut self, value: &Operand, limit: u64) -> Operand {
        let shifted = self.binary(Opcode::Add, value, &self.int(value.ty, limit));
        let span = self.int(value.ty, 2 * i128::from(limit));
        self.icmp(IntPredicate::Uge, &shifted, &span)
    }

    pub fn cast(&mut self, opcode: Opcode, value: &Operand, to: TypeId) -> Operand {
        match value.ty == to {
            true => value.clone(),
            false => self.compute(opcode, to, vec![value.clone()]),
        }
    }

    /// A `getelementptr` over `element`. If its first index is a vector, so is its result.
    pub fn gep(&mut self, element: TypeId, operands: Vec<Operand>, flags: Flags) -> Operand {
        let ty = self.globals.shaped_like(operands[1].ty, TypeId::PTR);
        let address = self.compute(Opcode::GetElementPtr, ty, operands);
        let head = self.last_head();
        (head.ty, head.flags) = (element, flags);
        address
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: &Operand, right: &Operand) -> Operand {
        self.compare(Opcode::ICmp, Detail::IntPredicate(predicate), left, right)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: &Operand, right: &Operand) -> Operand {
        self.compare(Opcode::FCmp, Detail::FloatPredicate(predicate), left, right)
    }

    fn compare(
        &mut self,
        opcode: Opcode,
        predicate: Detail,
        left: &Operand,
        right: &Operand,
    ) -> Operand {
        let ty = self.globals.shaped_like(left.ty, TypeId::I1);
        let result = self.compute(opcode, ty, vec![left.clone(), right.clone()]);
        self.last_head().detail = predicate;
        result
    }

    pub fn select(&mut self, condition: Operand, yes: Operand, no: Operand) -> Operand {
        self.compute(Opcode::Select, yes.ty, vec![condition, yes, no])
    }

    pub fn store(&mut self, value: Operand, address: Operand, align: Option<u64>) {
        self.emit(Opcode::Store, vec![value, address], None).detail = access_detail(align);
    }

    /// Calls an intrinsic that has a value.
    pub fn intrinsic(&mut self, name: &str, ty: TypeId, arguments: Vec<Operand>) -> Operand {
        let result = self.fresh(ty, name);
        let callee = self.globals.intrinsic(name, self.span);
        self.call(callee, arguments, Some(result));
        self.local(result)
    }

    pub fn call(
        &mut self,
        callee: GlobalId,
        mut arguments: Vec<Operand>,
        result: Option<LocalId>,
    ) -> &mut Head {
        let attributes = Attributes {
            params: vec![Vec::new(); arguments.len()],
            ..Attributes::default()
        };

        arguments.insert(0, self.operand(TypeId::PTR, Value::Global(callee)));
        let head = self.emit(Opcode::Call, arguments, result);
        let call = Call {
            attributes,
            ..Call::default()
        };
        head.detail = Detail::Call(Box::new(call));
        head
    }

    /// Runs what `emit` appends only if `condition` is true.
    pub fn when(&mut self, condition: Operand, emit: &dyn Fn(&mut Self)) {
        let [then, next] = ["edge", "ok"].map(|name| self.fresh(TypeId::LABEL, name));
        let operands = vec![condition, self.local(then), self.local(next)];
        self.emit(Opcode::Br, operands, None);
        self.start_block(then);
        emit(self);
        self.emit(Opcode::Br, vec![self.local(next)], None);
        self.start_block(next);
    }
}

/// Turns an instruction into another that has the same result, and no flags, detail or metadata.
pub(super) fn replace(instruction: &mut Instruction, opcode: Opcode, operands: Vec<Operand>) {
    let result = instruction.head.result;
    *instruction = Instruction {
        whole: instruction.whole,
        ..Instruction::new(opcode, operands, instruction.span)
    };
    instruction.head.result = result;
}

/// The detail of an ordinary `load` or `store`.
pub(super) fn access_detail(align: Option<u64>) -> Detail {
    Detail::Access(Box::new(Access {
        align: align.map(Count::Known),
        ..Access::default()
    }))
}

/// The detail of an `alloca`.
pub(super) fn alloca_detail(align: Option<u64>) -> Detail {
    Detail::Alloca {
        align: align.map(Count::Known),
        address_space: 0,
    }
}
