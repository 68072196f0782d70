//! Pairs the module's functions with their signatures and its declarations with their `use`s.

use ir_front::diagnostic::nearest;
use ir_model::hash::{Map, Set};
use ir_model::{Body, Function, Global, GlobalId, GlobalKind, Module};
use proc_macro2::Span;
use syn::ext::IdentExt;

use super::bindings::{Bindings, Callee, Host, Passing, Wrapper};
use super::borrow::{self, PlainBorrow};
use super::form::{Forms, MAX_FIELDS};
use super::import::Import;
use super::read::RustItems;
use super::signature::Signature;
use super::variable::{self, Static};
use crate::input::Input;
use crate::name::identifier;

/// `checked` says whether the module is free of mistakes.
pub fn bind(module: &Module, checked: bool, rust: RustItems, input: &mut Input) -> Bindings {
    let mut binder = Binder::new(module, checked, input);
    let mut bindings = Bindings {
        files: rust.files,
        ..Bindings::default()
    };
    for import in rust.imports {
        binder.import(import, &mut bindings);
    }
    let signatures = rust.signatures.into_iter();
    bindings.wrappers = signatures.map(|it| binder.explicit(it)).collect();
    let inferred = binder.inferred(&bindings.wrappers);
    bindings.wrappers.extend(inferred);
    bindings
}

/// A function with a name that Rust can ask the JIT for.
#[derive(Clone, Copy)]
struct Named<'a> {
    id: GlobalId,
    name: &'a str,
    global: &'a Global,
    function: &'a Function,
}

struct Binder<'a> {
    module: &'a Module,
    /// Whether the IR is free of mistakes. If not, a mismatch may follow from them, so it is not reported.
    checked: bool,
    functions: Vec<Named<'a>>,
    by_name: Map<&'a str, Named<'a>>,
    /// The functions that each Rust name would stand for.
    by_identifier: Map<String, Vec<Named<'a>>>,
    bodies: Map<GlobalId, &'a Body>,
    variables: Map<String, GlobalId>,
    /// The declarations that already have a `use` behind them.
    reserved: Set<GlobalId>,
    input: &'a mut Input,
}

impl<'a> Binder<'a> {
    fn new(module: &'a Module, checked: bool, input: &'a mut Input) -> Self {
        let functions: Vec<_> = (module.tables.globals.iter())
            .filter_map(|(id, global)| {
                let GlobalKind::Function(function) = &global.kind else {
                    return None;
                };
                let name = str::from_utf8(global.name.text()?).ok()?;
                (!name.starts_with("llvm.")).then_some(Named {
                    id,
                    name,
                    global,
                    function,
                })
            })
            .collect();
        let mut by_identifier = Map::<_, Vec<_>>::default();
        for named in &functions {
            if let Some(name) = identifier(named.name, Span::call_site()) {
                by_identifier
                    .entry(name.unraw().to_string())
                    .or_default()
                    .push(*named);
            }
        }
        let bodies = module.bodies.iter();
        Self {
            by_name: functions.iter().map(|named| (named.name, *named)).collect(),
            bodies: bodies
                .filter_map(|body| Some((body.function?, body)))
                .collect(),
            variables: variable::declarations(module),
            module,
            checked,
            functions,
            by_identifier,
            reserved: Set::default(),
            input,
        }
    }

    /// The function with this name, or else the only one whose Rust name it is.
    fn find(&self, name: &str) -> Option<Named<'a>> {
        let respelled = || match self.by_identifier.get(name)?.as_slice() {
            [only] => Some(only),
            _ => None,
        };
        self.by_name.get(name).or_else(respelled).copied()
    }

    fn forms(&self, named: Named) -> Result<Forms, String> {
        Forms::of(named.global, named.function, &self.module.tables.types)
    }

    fn report(&mut self, error: syn::Error) {
        if self.checked {
            self.input.errors.push(error);
        }
    }

    fn import(&mut self, import: Import, bindings: &mut Bindings) {
        let name = import.name.as_ref().map(|name| name.unraw().to_string());
        let function = name.as_ref().and_then(|name| self.find(name));
        let function = function.filter(|named| !named.function.defined);
        let variable = name.and_then(|name| self.variables.get(&name).copied());
        let (id, bound) = match (function, variable) {
            (Some(named), _) => {
                let host = (self.reserve(named.id, &import, "function"))
                    .and_then(|()| self.host(named, &import));
                (named.id, host.map(|host| bindings.hosts.push(host)))
            }
            (None, Some(id)) => {
                let item = (self.reserve(id, &import, "static"))
                    .and_then(|()| Static::new(import.clone(), id, self.module));
                (id, item.map(|item| bindings.statics.push(item)))
            }
            (None, None) => return bindings.imports.push(import),
        };
        if let Err(reason) = bound {
            let name = &self.module.tables.globals[id].name;
            let message = format!("this cannot stand behind `@{name}`: {reason}");
            self.report(syn::Error::new_spanned(&import.name, message));
        }
        if !matches!(import.visibility, syn::Visibility::Inherited) {
            bindings.imports.push(import);
        }
    }

    /// Makes a `use` the only one behind a declaration. `item` says what it imports.
    fn reserve(&mut self, id: GlobalId, import: &Import, item: &str) -> Result<(), String> {
        if import.is_conditional() {
            return Err(format!(
                "its `use` is conditional; put the `cfg` on the {item} itself"
            ));
        }
        match self.reserved.insert(id) {
            true => Ok(()),
            false => Err("an earlier `use` already does".into()),
        }
    }

    fn host(&self, named: Named, import: &Import) -> Result<Host, String> {
        let forms = self.forms(named)?;
        if forms.params.len() > MAX_FIELDS {
            return Err(format!(
                "it has more than {MAX_FIELDS} parameters; pass some in a struct"
            ));
        }
        Ok(Host {
            id: named.id,
            name: named.name.into(),
            import: import.clone(),
            must_be_safe: false,
            may_hold_lock: false,
            forms,
        })
    }

    /// The wrapper that a signature asks for.
    fn explicit(&mut self, signature: Signature) -> Wrapper {
        let callee = self
            .callee_of(&signature)
            .map_err(|error| self.report(error))
            .ok();
        Wrapper::new(signature.name.clone(), Some(signature), callee)
    }

    fn callee_of(&self, signature: &Signature) -> syn::Result<Callee> {
        let (name, span) = signature.target();
        let fail = |message| syn::Error::new(span, message);
        let named = self
            .find(&name)
            .ok_or_else(|| fail(self.undefined(&name)))?;
        let name = &named.global.name;
        if !named.function.defined {
            return Err(fail(format!(
                "`@{name}` is only declared, and a signature is for a `define`; \
                 to put a Rust function behind it, write a `use`"
            )));
        }
        let forms = (self.forms(named))
            .map_err(|reason| fail(format!("Rust cannot call `@{name}`: {reason}")))?;
        let ty = self.module.tables.types.spell(named.global.ty);
        let mismatch = |problem: &str| format!("{problem}: `@{name}` has the type `{ty}`");
        if signature.result.is_none() && forms.result.is_some() {
            return Err(syn::Error::new(
                signature.name.span(),
                mismatch("this signature needs a result"),
            ));
        }
        Ok(Callee {
            passing: assign_params(signature, &forms, mismatch)?,
            ..self.callee(named, forms)
        })
    }

    fn undefined(&self, name: &str) -> String {
        let defined = self.functions.iter().filter(|named| named.function.defined);
        let fix = match nearest(name.as_bytes(), defined.map(|named| named.name)) {
            Some(other) => format!("did you mean `{other}`?"),
            None => "if it has another name there, give that in `#[link_name = \"…\"]`".into(),
        };
        format!("the IR defines no function `@{name}`; {fix}")
    }

    fn callee(&self, named: Named, forms: Forms) -> Callee {
        let name = |index| {
            let body = self.bodies.get(&named.id)?;
            let text = body.locals[*body.params.get(index)?].name.text()?;
            Some(String::from_utf8_lossy(text).into_owned())
        };
        Callee {
            id: named.id,
            name: named.name.into(),
            text: named.global.whole,
            param_names: (0..forms.params.len()).map(name).collect(),
            passing: (0..forms.params.len())
                .map(|index| Passing {
                    index,
                    is_slice: false,
                })
                .collect(),
            forms,
            opaque_borrows: Vec::new(),
        }
    }

    /// A wrapper for each public definition that has no signature, a name of its own and a Rust form.
    fn inferred(&self, explicit: &[Wrapper]) -> Vec<Wrapper> {
        let names = explicit
            .iter()
            .map(|wrapper| wrapper.name.unraw().to_string());
        let taken: Set<String> = names.chain(["module".into()]).collect();
        let targets = explicit
            .iter()
            .filter_map(|wrapper| self.find(&wrapper.signature.as_ref()?.target().0));
        let targets: Set<GlobalId> = targets.map(|named| named.id).collect();
        let wanted = |named: &&Named| {
            named.function.defined
                && !named.global.symbol.linkage.is_local()
                && !targets.contains(&named.id)
        };
        let wrapper = |named: &Named| {
            let name = identifier(named.name, self.input.span(named.global.span))?;
            let key = name.unraw().to_string();
            if taken.contains(&key)
                || self.by_identifier[&key]
                    .iter()
                    .filter(wanted)
                    .nth(1)
                    .is_some()
            {
                return None;
            }
            let callee = self.callee(*named, self.forms(*named).ok()?);
            Some(Wrapper::new(name, None, Some(callee)))
        };
        self.functions
            .iter()
            .filter(wanted)
            .filter_map(wrapper)
            .collect()
    }
}

/// Assigns the IR's parameters to those of the signature. A slice takes two.
fn assign_params(
    signature: &Signature,
    forms: &Forms,
    mismatch: impl Fn(&str) -> String,
) -> syn::Result<Vec<Passing>> {
    let types = || signature.params.iter().map(|(_, ty)| ty);
    let written = types().count() + types().filter(|ty| borrow::is_slice(ty)).count();
    let with_hint = |ty| Some((ty, borrow::owner_hint(ty)?));
    if let Some((ty, hint)) = types()
        .chain(&signature.result)
        .filter(|ty| !borrow::is_reference(ty))
        .find_map(with_hint)
    {
        return Err(syn::Error::new_spanned(ty, hint));
    }
    if let Some(ty) = types().find(|ty| PlainBorrow::is_too_large(ty)) {
        let message = "this array is too large: no Rust value takes more than `isize::MAX` bytes";
        return Err(syn::Error::new_spanned(ty, message));
    }
    // If the count falls short, some types must be aliases of slices.
    let mut aliases = forms.params.len().saturating_sub(written);
    let mut passing = Vec::new();
    let mut next = 0;
    for ty in types() {
        let alias = aliases > 0 && borrow::may_be_alias(ty) && forms.has_slice_at(next);
        let is_slice = alias || borrow::is_slice(ty);
        if next == forms.params.len() {
            return Err(syn::Error::new_spanned(
                ty,
                mismatch("the IR has no parameter for this"),
            ));
        }
        if is_slice && !forms.has_slice_at(next) {
            let problem = "a slice is two parameters in IR, a `ptr` and then an `i64`";
            return Err(syn::Error::new_spanned(ty, mismatch(problem)));
        }
        passing.push(Passing {
            index: next,
            is_slice,
        });
        aliases -= usize::from(alias);
        next += 1 + usize::from(is_slice);
    }
    if next < forms.params.len() {
        if let Some((ty, hint)) = types().find_map(with_hint) {
            return Err(syn::Error::new_spanned(ty, hint));
        }
        return Err(syn::Error::new(
            signature.parentheses,
            mismatch("this signature has too few parameters"),
        ));
    }
    Ok(passing)
}
