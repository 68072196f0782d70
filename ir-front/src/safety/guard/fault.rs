//! What a failed guard does: it calls one function with a message that names the instruction.

use ir_model::opcode::Opcode;
use ir_model::*;

use super::builder::{Builder, access_detail};
use super::globals::Globals;

impl Builder<'_, '_> {
    /// Reports the problem if any lane of `failed` is true, and goes on in a new block otherwise.
    pub fn fault_if(&mut self, failed: Operand, problem: &str) {
        self.leave_if(failed, &|builder| builder.fault(problem));
    }

    /// As [`fault_if`](Self::fault_if), with a `report` that is the caller's to emit.
    pub fn leave_if(&mut self, mut failed: Operand, report: &dyn Fn(&mut Self)) {
        if failed.ty != TypeId::I1 {
            failed = self.intrinsic("vector.reduce.or", TypeId::I1, vec![failed]);
        }
        let (fault, next) = (
            self.fresh(TypeId::LABEL, "fault"),
            self.fresh(TypeId::LABEL, "ok"),
        );
        let operands = vec![failed, self.local(fault), self.local(next)];
        self.emit(Opcode::Br, operands, None);
        self.start_block(fault);
        report(self);
        self.emit(Opcode::Unreachable, Vec::new(), None);
        self.faults.extend(self.blocks.pop());
        self.start_block(next);
    }

    /// Reports a problem. The call never returns.
    pub fn fault(&mut self, problem: &str) {
        let (code, len) = self.globals.message(problem, self.span);
        let address = Expression {
            opcode: Opcode::GetElementPtr,
            flags: Flags::empty(),
            ty: self.globals.int(8),
            operands: vec![self.messages(), self.int(TypeId::I32, code)],
            in_range: None,
        };
        let text = self.operand(TypeId::PTR, Value::Expression(Box::new(address)));
        self.report(text, self.const_i64(len));
    }

    /// As [`fault`](Self::fault), for the message whose code is known only at run time.
    pub fn fault_with_code(&mut self, code: Operand) {
        let (messages, byte) = (self.messages(), self.globals.int(8));
        let before = self.binary(Opcode::Sub, &code, &self.int(TypeId::I32, 4));
        let text = self.gep(byte, vec![messages.clone(), code], Flags::empty());
        let prefix = self.gep(byte, vec![messages, before], Flags::empty());
        let len = self.compute(Opcode::Load, TypeId::I32, vec![prefix]);
        self.last_head().detail = access_detail(Some(1));
        let len = self.cast(Opcode::ZExt, &len, self.i64);
        self.report(text, len);
    }

    /// The address of the constant that holds all messages.
    fn messages(&mut self) -> Operand {
        let messages = self.globals.messages(self.span);
        self.operand(TypeId::PTR, Value::Global(messages))
    }

    fn report(&mut self, text: Operand, len: Operand) {
        let fault = self.globals.fault(self.span);
        self.call(fault, vec![text, len], None);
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

/// Removes the attributes that would let LLVM delete a guard, or stop its panic from unwinding.
pub(super) fn allow_panics(tables: &mut Tables, bodies: &mut [Body]) {
    let retract = |list: &mut Vec<Attribute>| {
        list.retain(|attribute| !attribute.has(attribute::Property::BrokenByPanic))
    };
    for group in tables.groups.values_mut() {
        if let Some(attributes) = &mut group.attributes {
            retract(attributes);
        }
    }
    for global in tables.globals.values_mut() {
        if let GlobalKind::Function(function) = &mut global.kind {
            retract(&mut function.attributes.function);
        }
    }
    for body in bodies {
        body.for_each_instruction(&mut |instruction| {
            if let Detail::Call(call) = &mut instruction.head.detail {
                retract(&mut call.attributes.function);
            }
        });
    }
}
