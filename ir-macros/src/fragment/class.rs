//! The narrowest inkwell type of each value, as an expression whose type is a `Class`.

use ir_model::hash::Map;
use ir_model::opcode::{Form, Opcode};
use ir_model::{
    Body, Detail, Instruction, LocalId, Module, Operand, SpliceId, Type, TypeId, Value,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// The variable that holds the class of a splice's Rust type.
pub fn splice_class(id: SpliceId) -> Ident {
    Ident::new(&format!("_splice{}", id.0), Span::mixed_site())
}

/// The variable that holds the class of a hole's result.
pub fn hole_class(hole: &Instruction) -> Ident {
    let name = match hole.head.result {
        Some(result) => format!("_hole{}", result.0),
        None => format!("_hole_at{}", hole.whole.start),
    };
    Ident::new(&name, Span::mixed_site())
}

/// The classes of the results that have been visited so far, whose Rust variables are in scope.
pub struct Classes<'a> {
    module: &'a Module,
    body: &'a Body,
    results: Map<LocalId, TokenStream>,
    /// Where the last visited instruction ends.
    reached: u32,
}

impl<'a> Classes<'a> {
    pub fn new(module: &'a Module, body: &'a Body) -> Self {
        Self {
            module,
            body,
            results: Map::default(),
            reached: 0,
        }
    }

    /// Visits an instruction, and gives the class of its value, or of the instruction if it has none.
    pub fn visit(&mut self, instruction: &Instruction) -> TokenStream {
        self.reached = instruction.whole.end;
        let Some(result) = instruction.head.result else {
            return named("Instruction");
        };
        let class = self
            .of_type(self.body.locals[result].ty)
            .or_else(|| self.derive(instruction));
        self.results
            .extend(class.clone().map(|class| (result, class)));
        match instruction.opcode {
            Opcode::Phi if instruction.operands.is_empty() => named("Phi"),
            _ => class.unwrap_or_else(|| named("Basic")),
        }
    }

    pub fn of_operand(&self, operand: &Operand) -> TokenStream {
        let open_phi = |local: LocalId| {
            (self.body.producer(local))
                .is_some_and(|phi| phi.opcode == Opcode::Phi && phi.operands.is_empty())
        };
        match operand.value {
            Value::Local(local) if open_phi(local) => named("Phi"),
            _ => self.known(operand).unwrap_or_else(|| named("Basic")),
        }
    }

    fn known(&self, operand: &Operand) -> Option<TokenStream> {
        self.of_type(operand.ty).or_else(|| match &operand.value {
            Value::Local(local) => self
                .results
                .get(local)
                .cloned()
                .or_else(|| self.of_type(self.body.locals[*local].ty)),
            Value::Global(_) | Value::Null => Some(named("Pointer")),
            &Value::Splice(id) => Some(splice_class(id).into_token_stream()),
            Value::Repeat(members) => self.known(members.first()?),
            _ => None,
        })
    }

    /// For a result whose type the checker could not tell, the class that follows from its operands.
    fn derive(&self, instruction: &Instruction) -> Option<TokenStream> {
        let operands = &instruction.operands[..];
        let first = |operands: &[Operand]| operands.iter().find_map(|operand| self.known(operand));
        match (
            instruction.opcode.form(),
            instruction.opcode,
            &instruction.head.detail,
        ) {
            (_, _, Detail::Hole(_)) => Some(hole_class(instruction).into_token_stream()),
            (Form::Unary | Form::Binary, ..) => first(operands),
            (Form::Compare, ..) => {
                first(operands).map(|class| quote!(__ir::class::Class::compared(#class)))
            }
            (_, Opcode::Select, _) => first(&operands[1..]),
            (_, Opcode::AtomicRmw, _) => first(&operands[1..]),
            (
                _,
                Opcode::InsertElement
                | Opcode::InsertValue
                | Opcode::ShuffleVector
                | Opcode::GetElementPtr,
                _,
            ) => first(&operands[..1]),
            (_, Opcode::CmpXchg, _) => Some(named("Struct")),
            (_, Opcode::Alloca, _) => Some(named("Pointer")),
            (_, Opcode::Phi, _) => operands
                .iter()
                .filter(|end| end.ty != TypeId::LABEL)
                .find_map(|value| self.known(value)),
            (Form::Call, ..) => self.of_type(instruction.head.ty),
            _ => None,
        }
    }

    fn of_type(&self, ty: TypeId) -> Option<TokenStream> {
        Some(named(match self.module.tables.types[ty] {
            Type::Int(_) => "Int",
            Type::Float(_) => "Float",
            Type::Pointer(_) => "Pointer",
            Type::Vector {
                scalable: false, ..
            } => "Vector",
            Type::Vector { scalable: true, .. } => "ScalableVector",
            Type::Array { .. } => "Array",
            Type::Struct(_) | Type::Named(_) => "Struct",
            Type::Label => "Block",
            Type::Void | Type::Token | Type::Amx | Type::Byte(_) => "Instruction",
            Type::Splice(id) if self.module.splices[id].span.start < self.reached => {
                return Some(splice_class(id).into_token_stream());
            }
            _ => return None,
        }))
    }
}

fn named(class: &str) -> TokenStream {
    let class = Ident::new(class, Span::mixed_site());
    quote!(__ir::class::#class)
}
