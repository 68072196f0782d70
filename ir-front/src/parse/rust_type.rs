//! `#<T>` and its fields. Only rustc knows these types, so here they are splices.

use ir_model::opcode::Opcode;
use ir_model::{Count, Instruction, Operand, Role, RustIndex, SpliceId, Type, TypeId, Value};

use super::types::primitive;
use super::{Grammar, Parsed, Parser};
use crate::lex::Kind;

impl Parser<'_> {
    /// Reports a `#<T>` or a `.field` that stands where the grammar has another role.
    pub(super) fn place_rust_type(&mut self, id: SpliceId, role: Role) {
        let splice = &self.module.splices[id];
        let problem = match (splice.role, role) {
            (Role::RustType, Role::Type) | (Role::Field, Role::Field) => return,
            (Role::RustType, _) => "is a type, so it cannot stand here",
            _ => "is a field, which only a `getelementptr` of a `#<T>` takes",
        };
        self.error(
            splice.span,
            format!("`{}` {problem}", self.quote(splice.span)),
        );
    }

    /// The type that a splice stands for. A module's wrappers and its proof need types that are
    /// known, so there a number or a raw pointer is read by its name, and rustc confirms that.
    pub(super) fn spliced_type(&mut self) -> Type {
        let id = self.splice(Role::Type);
        let text = String::from_utf8_lossy(self.slice(self.previous));
        let name = text
            .strip_prefix("#<")
            .and_then(|text| text.strip_suffix('>'));
        let known = match name.filter(|_| self.grammar == Grammar::Module) {
            Some("usize" | "isize") => Some(Type::Int(64)),
            Some("f32") => primitive("float"),
            Some("f64") => primitive("double"),
            Some(name) if name.starts_with('*') => primitive("ptr"),
            Some(name)
                if let Some(bits @ ("8" | "16" | "32" | "64" | "128")) =
                    name.strip_prefix(['i', 'u']) =>
            {
                primitive(&format!("i{bits}"))
            }
            _ => None,
        };
        if let Some(known) = &known {
            self.module.splices[id].ty = self.module.tables.types.intern(known.clone());
        }
        known.unwrap_or(Type::Splice(id))
    }

    /// The splice, if a type is a `#<T>`.
    fn rust_type(&self, ty: TypeId) -> Option<SpliceId> {
        match self.module.tables.types[ty] {
            Type::Splice(id) if self.module.splices[id].role == Role::RustType => Some(id),
            _ => None,
        }
    }

    /// The `#<T>` or `#<T>.field` that an instruction allocates or accesses.
    pub(super) fn rust_memory(&self, it: &Instruction) -> Option<SpliceId> {
        self.rust_type(match it.opcode {
            Opcode::Store => it.operands[0].ty,
            Opcode::AtomicRmw | Opcode::CmpXchg => it.operands[1].ty,
            _ => it.head.ty,
        })
    }

    /// Reads `, align 4`. Without it, a Rust type has the alignment that Rust gives it.
    pub(super) fn alignment_of(&mut self, it: &Instruction) -> Parsed<Option<Count>> {
        Ok((self.trailing_alignment()?).or(self.rust_memory(it).map(Count::Splice)))
    }

    /// An index of a `getelementptr`: `.field`, or else what `operand` reads.
    pub(super) fn index(&mut self, operand: fn(&mut Self) -> Parsed<Operand>) -> Parsed<Operand> {
        let id = SpliceId(self.token.index);
        if !self.at(Kind::Splice) || self.module.splices[id].role != Role::Field {
            return operand(self);
        }
        Ok(Operand::new(
            TypeId::I32,
            Value::Splice(id),
            self.bump().span,
        ))
    }

    /// Records the path that the indices of a `getelementptr` take through a Rust type.
    pub(super) fn rust_indices(&mut self, ty: TypeId, operands: &[Operand]) -> Parsed {
        let (rust_type, mut path) = (self.rust_type(ty), Vec::new());
        if let Some(span) = rust_type.map(|id| self.module.splices[id].span)
            && let text = String::from_utf8_lossy(self.slice(span))
            && let Some((whole, field)) =
                text.rsplit_once('>').filter(|(_, field)| !field.is_empty())
        {
            return self.fail(span, format!("a `getelementptr` takes a field as an index, as in `{whole}>, ptr %p, i64 0, {field}`"));
        }
        for (position, operand) in operands.iter().enumerate().skip(1) {
            let field = match operand.value {
                Value::Splice(id) if self.module.splices[id].role == Role::Field => Some(id),
                Value::Repeat(_) if rust_type.is_some() => {
                    return self.fail(
                        operand.span,
                        "the indices into a Rust type cannot be a repetition",
                    );
                }
                _ => None,
            };
            match (field, rust_type, position) {
                (Some(id), None, _) => self.place_rust_type(id, Role::Operand),
                (Some(_), _, 1) => {
                    return self.fail(
                        operand.span,
                        "the first index steps over whole values; write `i64 0` before this field",
                    );
                }
                (_, _, 1) => {}
                _ => path.push(field.map_or(RustIndex::Element(operand.span), RustIndex::Field)),
            }
        }
        if let Some(id) = rust_type {
            self.module.splices[id].indices = path;
        }
        Ok(())
    }
}
