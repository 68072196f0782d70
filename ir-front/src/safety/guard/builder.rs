//! Appends instructions to a body, much as LLVM's builder does.

use ir_model::opcode::Opcode;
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
    faults: Vec<Block>,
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
        Operand {
            ty,
            value,
            span: self.span,
            type_span: self.span,
        }
    }

    pub fn local(&self, local: LocalId) -> Operand {
        self.operand(self.locals[local].ty, Value::Local(local))
    }

    /// A local that is yet to be defined. LLVM makes its name unique.
    pub fn fresh(&mut self, ty: TypeId, name: &str) -> LocalId {
        let name = Name::Text(format!("checked.{name}").into_bytes());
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

    /// Appends an instruction, whose type, flags and detail are the caller's to fill in.
    pub fn emit(
        &mut self,
        opcode: Opcode,
        operands: Vec<Operand>,
        result: Option<LocalId>,
    ) -> &mut Head {
        let span = self.span;
        let head = Head {
            result,
            flags: Flags::empty(),
            ty: TypeId::VOID,
            type_span: span,
            detail: Detail::None,
            attachments: Vec::new(),
        };
        let instruction = Instruction {
            opcode,
            operands,
            head,
            span,
            whole: span,
        };
        &mut self.push(instruction).head
    }

    /// Appends an instruction that has a value of type `ty`.
    pub fn compute(
        &mut self,
        opcode: Opcode,
        ty: TypeId,
        operands: Vec<Operand>,
        fill: impl FnOnce(&mut Head),
    ) -> Operand {
        let result = self.fresh(ty, "");
        self.locals[result].name = Name::Number(0);
        fill(self.emit(opcode, operands, Some(result)));
        self.local(result)
    }

    pub fn binary(&mut self, opcode: Opcode, left: &Operand, right: &Operand) -> Operand {
        self.compute(opcode, left.ty, vec![left.clone(), right.clone()], |_| ())
    }

    pub fn cast(&mut self, opcode: Opcode, value: &Operand, to: TypeId) -> Operand {
        if value.ty == to {
            return value.clone();
        }
        self.compute(opcode, to, vec![value.clone()], |head| head.ty = to)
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
        self.compute(opcode, ty, vec![left.clone(), right.clone()], |head| {
            head.detail = predicate
        })
    }

    pub fn select(&mut self, condition: Operand, yes: Operand, no: Operand) -> Operand {
        self.compute(Opcode::Select, yes.ty, vec![condition, yes, no], |_| ())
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
        let ty = result.map_or(TypeId::VOID, |result| self.locals[result].ty);
        arguments.insert(0, self.operand(TypeId::PTR, Value::Global(callee)));
        let head = self.emit(Opcode::Call, arguments, result);
        let call = Call {
            attributes,
            ..Call::default()
        };
        (head.ty, head.detail) = (ty, Detail::Call(Box::new(call)));
        head
    }

    /// Reports the problem if any lane of `failed` is true, and goes on in a new block otherwise.
    pub fn fault_if(&mut self, failed: Operand, problem: &str) {
        self.leave_if(failed, |builder| builder.fault(problem));
    }

    /// As [`fault_if`](Self::fault_if), with a `report` that is the caller's to emit.
    pub fn leave_if(&mut self, mut failed: Operand, report: impl FnOnce(&mut Self)) {
        if failed.ty != TypeId::I1 {
            failed = self.intrinsic("vector.reduce.or", TypeId::I1, vec![failed]);
        }
        let [fault, next] = ["fault", "ok"].map(|name| self.fresh(TypeId::LABEL, name));
        let operands = vec![failed, self.local(fault), self.local(next)];
        self.emit(Opcode::Br, operands, None);
        self.start_block(fault);
        report(self);
        self.emit(Opcode::Unreachable, Vec::new(), None);
        self.faults.extend(self.blocks.pop());
        self.start_block(next);
    }

    /// Runs what `emit` appends only if `condition` is true.
    pub fn when(&mut self, condition: Operand, emit: impl FnOnce(&mut Self)) {
        let [then, next] = ["edge", "ok"].map(|name| self.fresh(TypeId::LABEL, name));
        let operands = vec![condition, self.local(then), self.local(next)];
        self.emit(Opcode::Br, operands, None);
        self.start_block(then);
        emit(self);
        self.emit(Opcode::Br, vec![self.local(next)], None);
        self.start_block(next);
    }

    /// Reports a problem, which never returns.
    pub fn fault(&mut self, problem: &str) {
        let (code, len) = self.globals.message(problem, self.span);
        let text = self.message_address(self.int(TypeId::I32, code));
        self.report(text, self.int(self.i64, len));
    }

    /// The address at an offset in the constant that holds all messages.
    pub fn message_address(&mut self, offset: Operand) -> Operand {
        let (messages, ty) = (self.globals.messages(self.span), self.globals.int(8));
        let (opcode, is_constant) = (Opcode::GetElementPtr, matches!(offset.value, Value::Int(_)));
        let operands = vec![self.operand(TypeId::PTR, Value::Global(messages)), offset];
        if !is_constant {
            return self.compute(opcode, TypeId::PTR, operands, |head| head.ty = ty);
        }
        let address = Expression {
            opcode,
            flags: Flags::empty(),
            ty,
            operands,
            in_range: None,
        };
        self.operand(TypeId::PTR, Value::Expression(Box::new(address)))
    }

    /// Calls the function that panics with a message.
    pub fn report(&mut self, text: Operand, len: Operand) {
        let fault = self.globals.fault(self.span);
        self.call(fault, vec![text, len], None);
    }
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

/// The body of the function that guards call, if any does.
pub(super) fn fault_body(globals: &mut Globals) -> Option<Body> {
    let fault = globals.fault?;
    let span = globals.tables.globals[fault].span;
    let trap = globals.intrinsic("trap", span);
    let mut builder = Builder::new(globals, Table::default(), span);
    let params = vec![
        builder.fresh(TypeId::PTR, "message"),
        builder.fresh(builder.i64, "len"),
    ];
    let entry = builder.fresh(TypeId::LABEL, "fault");
    builder.start_block(entry);
    builder.call(trap, Vec::new(), None);
    builder.emit(Opcode::Unreachable, Vec::new(), None);
    Some(builder.finish(fault, params))
}
