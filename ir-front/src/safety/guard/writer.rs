//! Appends instructions to a body, much as LLVM's builder does.

use ir_model::opcode::Opcode;
use ir_model::*;

use super::items::Items;
use crate::source::Span;

pub(super) struct Writer<'w, 's> {
    pub items: &'w mut Items<'s>,
    /// The instruction that the new ones serve.
    pub span: Span,
    pub i64: TypeId,
    pub blocks: Vec<Block>,
    locals: Table<LocalId, Local>,
    /// The blocks that report faults, which go last.
    faults: Vec<Block>,
}

impl<'w, 's> Writer<'w, 's> {
    pub fn new(items: &'w mut Items<'s>, locals: Table<LocalId, Local>, span: Span) -> Self {
        let i64 = items.int(64);
        Self {
            items,
            span,
            i64,
            blocks: Vec::new(),
            locals,
            faults: Vec::new(),
        }
    }

    /// The body, in which each local knows its new position.
    pub fn finish(mut self, function: GlobalId, params: Vec<LocalId>) -> Body {
        self.blocks.append(&mut self.faults);
        for (index, &param) in (0..).zip(&params) {
            self.locals[param].definition = Definition::Param(index);
        }
        for (block, code) in (0..).zip(&self.blocks) {
            self.locals[code.label].definition = Definition::Label(block);
            for (index, instruction) in (0..).zip(&code.instructions) {
                if let Some(result) = instruction.head.result {
                    self.locals[result].definition = Definition::Result { block, index };
                }
            }
        }
        Body {
            function: Some(function),
            params,
            locals: self.locals,
            blocks: self.blocks,
            damaged: false,
        }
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
        match self.items.tables.types[ty] {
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
        &mut self
            .push(Instruction {
                opcode,
                operands,
                head,
                span,
                whole: span,
            })
            .head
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
        let ty = self.items.shaped_like(left.ty, TypeId::I1);
        self.compute(opcode, ty, vec![left.clone(), right.clone()], |head| {
            head.detail = predicate
        })
    }

    pub fn store(&mut self, value: Operand, address: Operand, align: Option<u64>) {
        self.emit(Opcode::Store, vec![value, address], None).detail = access(align);
    }

    /// Calls an intrinsic that has a value.
    pub fn intrinsic(&mut self, name: &str, ty: TypeId, arguments: Vec<Operand>) -> Operand {
        let result = self.fresh(ty, name);
        let callee = self.items.intrinsic(name, self.span);
        self.call(callee, arguments, Some(result));
        self.local(result)
    }

    pub fn call(&mut self, callee: GlobalId, mut arguments: Vec<Operand>, result: Option<LocalId>) {
        let attributes = Attributes {
            params: vec![Vec::new(); arguments.len()],
            ..Attributes::default()
        };
        let ty = result.map_or(TypeId::VOID, |result| self.locals[result].ty);
        arguments.insert(0, self.operand(TypeId::PTR, Value::Global(callee)));
        let head = self.emit(Opcode::Call, arguments, result);
        (head.ty, head.detail) = (
            ty,
            Detail::Call(Box::new(Call {
                attributes,
                ..Call::default()
            })),
        );
    }

    /// Goes on in a new block if no lane of `failed` is true, and reports the problem otherwise.
    pub fn fault_if(&mut self, mut failed: Operand, problem: &str) {
        if failed.ty != TypeId::I1 {
            failed = self.intrinsic("vector.reduce.or", TypeId::I1, vec![failed]);
        }
        let (fault, next) = (
            self.fresh(TypeId::LABEL, "fault"),
            self.fresh(TypeId::LABEL, "ok"),
        );
        self.emit(
            Opcode::Br,
            vec![failed, self.local(fault), self.local(next)],
            None,
        );
        self.start_block(fault);
        self.fault(problem);
        self.emit(Opcode::Unreachable, Vec::new(), None);
        self.faults.extend(self.blocks.pop());
        self.start_block(next);
    }

    /// Reports a problem, which never returns.
    pub fn fault(&mut self, problem: &str) {
        let (message, len) = self.items.message(problem, self.span);
        let arguments = vec![
            self.operand(TypeId::PTR, Value::Global(message)),
            self.int(self.i64, len),
        ];
        let fault = self.items.fault(self.span);
        self.call(fault, arguments, None);
    }
}

/// The detail of an ordinary `load` or `store`.
pub(super) fn access(align: Option<u64>) -> Detail {
    Detail::Access(Box::new(Access {
        align: align.map(Count::Known),
        ..Access::default()
    }))
}

/// The body of the function that guards call, if any does.
pub(super) fn fault_body(items: &mut Items) -> Option<Body> {
    let fault = items.fault?;
    let span = items.tables.globals[fault].span;
    let trap = items.intrinsic("trap", span);
    let mut writer = Writer::new(items, Table::default(), span);
    let params = vec![
        writer.fresh(TypeId::PTR, "message"),
        writer.fresh(writer.i64, "len"),
    ];
    let entry = writer.fresh(TypeId::LABEL, "fault");
    writer.start_block(entry);
    writer.call(trap, Vec::new(), None);
    writer.emit(Opcode::Unreachable, Vec::new(), None);
    Some(writer.finish(fault, params))
}
