//! `#<T>`: has rustc work out each layout, and check each use against the type that it finds.

use std::collections::BTreeMap;

use ir_model::opcode::Opcode;
use ir_model::{Module, Operand, Role, RustIndex, SpliceId, Type, TypeId, Value};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::body::{self, shown_at};
use crate::input::{Input, Member};
use crate::module::form::Form;

/// The variable that holds the `Place` of a `#<T>`.
pub fn place(id: SpliceId) -> Ident {
    Ident::new(&format!("_place{}", id.0), Span::mixed_site())
}

/// The variable whose type is that of a `#<T>` which has values.
pub fn value_type(id: SpliceId) -> Ident {
    Ident::new(&format!("_type{}", id.0), Span::mixed_site())
}

/// The splice, if a type is a `#<T>`.
pub fn splice_of(module: &Module, ty: TypeId) -> Option<SpliceId> {
    match module.tables.types[ty] {
        Type::Splice(id) if module.splices[id].role == Role::RustType => Some(id),
        _ => None,
    }
}

/// Statements that define those variables, and that compile only if the IR agrees with Rust.
pub fn declare(module: &Module, input: &Input) -> TokenStream {
    let mut checks = Checks {
        module,
        input,
        values: BTreeMap::new(),
        code: TokenStream::new(),
    };
    let (mut variables, mut code) = (Vec::new(), TokenStream::new());
    for (id, splice) in module.splices.iter() {
        match splice.role {
            Role::RustType => {
                let (variable, layout) = (place(id), layout(module, input, id));
                code.extend(quote!(#variable = #layout;));
                variables.push(variable);
                checks.written_as(id, splice.ty, splice.span);
            }
            Role::Operand => checks.needs_value(splice.ty),
            _ => {}
        }
    }
    if code.is_empty() {
        return code;
    }
    checks.instructions();
    variables.extend(checks.values.keys().map(|&id| value_type(SpliceId(id))));
    let declaration = body::declare(&variables);
    let (values, uses) = (checks.values.into_values(), checks.code);
    quote! {
        use __ir::layout::{AsMemory as _, AsScalar as _, IsDeref as _, NotDeref as _};
        #declaration #code #(#values)* #uses
    }
}

/// An expression of type `Place`.
fn layout(module: &Module, input: &Input, id: SpliceId) -> TokenStream {
    let (ty, span) = (
        &input.splices[id].expression,
        shown_at(input.splices[id].span),
    );
    let mut place = quote_spanned!(span=> __ir::layout::of::<#ty>());
    // `offset_of!` needs the name of a type, which is known only at the start of a path.
    let mut name = Some(ty);
    place = follow(place, &mut name, &input.splices[id].path);
    for index in &module.splices[id].indices {
        place = match *index {
            RustIndex::Field(field) => {
                let field = follow(
                    quote!(#place.enter()),
                    &mut name,
                    &input.splices[field].path,
                );
                quote!(#field.leave())
            }
            RustIndex::Element(at) => {
                name = None;
                quote_spanned!(shown_at(input.span(at))=> <_ as __ir::layout::Array>::any(#place))
            }
        };
    }
    place
}

fn follow(
    mut place: TokenStream,
    name: &mut Option<&TokenStream>,
    mut path: &[Member],
) -> TokenStream {
    let whole = Ident::new("whole", Span::mixed_site());
    if let Some(ty) = name.take() {
        let fields: Vec<&TokenTree> = (path.iter())
            .map_while(|member| match member {
                Member::Field(field) => Some(field),
                Member::Element(_) => None,
            })
            .collect();
        if path.is_empty() {
            *name = Some(ty);
        } else if !fields.is_empty() {
            let offset = quote!(__ir::rust::core::mem::offset_of!(#ty, #(#fields).*));
            place = quote!(#place.field(#offset, |#whole| &raw const (*#whole).#(#fields).*));
        }
        path = &path[fields.len()..];
    }
    path.iter().fold(place, |place, member| match member {
        Member::Field(field) => {
            quote!(#place.with_fields().projected(|#whole| unsafe { &raw const (*#whole).#field }))
        }
        Member::Element(index) => {
            quote_spanned!(shown_at(index.span())=> <_ as __ir::layout::Array>::at(#place, #index))
        }
    })
}

struct Checks<'a> {
    module: &'a Module,
    input: &'a Input,
    /// The statement that defines each [`value_type`], by the number of its splice.
    values: BTreeMap<u32, TokenStream>,
    code: TokenStream,
}

impl Checks<'_> {
    fn instructions(&mut self) {
        let types = &self.module.tables.types;
        for (_, ty) in types.all().iter() {
            if let Type::Function { .. } | Type::Vector { .. } = ty {
                ty.parts().for_each(|part| self.needs_value(part));
            }
        }
        for body in &self.module.bodies {
            let returns = (body.function)
                .and_then(|id| types.parts(self.module.tables.globals[id].ty).next());
            for instruction in body.blocks.iter().flat_map(|block| &block.instructions) {
                if !matches!(instruction.opcode, Opcode::Alloca | Opcode::GetElementPtr) {
                    self.needs_value(instruction.head.ty);
                }
                for operand in &instruction.operands {
                    operand.walk(&mut |part: &Operand| {
                        self.needs_value(part.ty);
                        if let Value::Local(local) = part.value {
                            self.agree(body.locals[local].ty, part.ty, part.span);
                        }
                    });
                }
                match (instruction.opcode, &instruction.operands[..], returns) {
                    (Opcode::Ret, [value], Some(returns)) => {
                        self.agree(value.ty, returns, value.type_span)
                    }
                    (Opcode::Select | Opcode::CmpXchg, [_, first, second], _) => {
                        self.agree(second.ty, first.ty, second.type_span)
                    }
                    _ => {}
                }
            }
        }
    }

    /// If a type is a `#<T>`, requires it to have an IR type.
    fn needs_value(&mut self, ty: TypeId) {
        if let Some(id) = splice_of(self.module, ty) {
            self.declare_value(id);
        }
    }

    fn declare_value(&mut self, id: SpliceId) -> Ident {
        let (place, variable, splice) = (place(id), value_type(id), &self.input.splices[id]);
        let span = shown_at(match splice.path.last() {
            Some(Member::Field(last) | Member::Element(last)) => last.span(),
            None => splice.span,
        });
        let check =
            || quote_spanned!(span=> #variable = <_ as __ir::layout::HasIrType>::value(&#place););
        self.values.entry(id.0).or_insert_with(check);
        variable
    }

    /// Requires two types to be the same, if one of them is a `#<T>`.
    fn agree(&mut self, actual: TypeId, written: TypeId, at: ir_model::Span) {
        match [actual, written].map(|ty| splice_of(self.module, ty)) {
            [Some(actual), Some(written)] if actual != written => {
                let written = self.declare_value(written);
                self.require(actual, &quote!(#written), at);
            }
            [Some(rust), None] => self.written_as(rust, written, at),
            [None, Some(rust)] => self.written_as(rust, actual, at),
            _ => {}
        }
    }

    /// Requires a `#<T>` to be the type `ty`, unless that is not known either.
    fn written_as(&mut self, rust: SpliceId, ty: TypeId, at: ir_model::Span) {
        let types = &self.module.tables.types;
        match (Form::of_type(ty, types), &types[ty]) {
            (_, Type::Splice(_) | Type::Infer | Type::Unknown) => {}
            (Some(Form::Array(..) | Form::Tuple(_)) | None, _) => {
                let message = format!(
                    "a Rust type is a number, a `bool` or a pointer in IR, so it cannot be `{}`",
                    types.spell(ty)
                );
                self.code.extend(
                    syn::Error::new(self.input.last_span(at), message).into_compile_error(),
                );
            }
            (Some(form), _) => {
                let marker = form.marker(&quote!(__ir));
                self.require(
                    rust,
                    &quote!(__ir::rust::core::marker::PhantomData::<#marker>),
                    at,
                );
            }
        }
    }

    fn require(&mut self, rust: SpliceId, used: &TokenStream, at: ir_model::Span) {
        let rust = self.declare_value(rust);
        let span = shown_at(self.input.last_span(at));
        self.code
            .extend(quote_spanned!(span=> <_ as __ir::layout::UsedAs<_>>::check(#rust, #used);));
    }
}
