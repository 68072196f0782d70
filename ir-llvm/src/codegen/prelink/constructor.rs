//! Constructors become one function, which also registers the destructors.

use std::ffi::CStr;

use ir_model::typing::Constness;

use super::Rewriter;
use super::ifunc::Resolver;
use crate::boundary::table;
use crate::llvm::ir::{Class, Unit, Val};
use crate::sort;

/// The priority of a constructor or destructor that states none.
const DEFAULT_PRIORITY: u64 = 65535;

/// `i32 (ptr function)`: like `atexit`, which the module may define for itself. The loader binds it.
pub(crate) const AT_EXIT: &CStr = c"ir.at_exit";

/// The list and the section of constructors, and those of destructors.
const LISTS: [(&CStr, &str); 2] = [
    (c"llvm.global_ctors", ".init_array"),
    (c"llvm.global_dtors", ".fini_array"),
];

/// Whether prelinking may give the module a constructor.
pub(crate) fn has_constructor(unit: Unit<'_>) -> bool {
    let is_in = |global: Val<'_>, (list, section): (&CStr, &str)| {
        global.name() == list.to_bytes()
            || global.section().is_some_and(|it| it.starts_with(section))
    };
    (unit.globals().into_iter())
        .any(|it| it.class() == Class::IFunc || LISTS.into_iter().any(|list| is_in(it, list)))
}

impl<'ctx> Rewriter<'_, 'ctx> {
    /// Puts a function in the table that does all that must precede the first call, if there is anything.
    pub(super) fn add_constructor(&self, resolvers: &[Resolver<'ctx>]) {
        let [constructors, destructors] =
            LISTS.map(|(list, section)| self.take_list(list, section));
        if resolvers.is_empty() && constructors.is_empty() && destructors.is_empty() {
            return;
        }
        let void = self.context.void_type();
        let function = self.begin_function(c"ir.construct", void.function(&[], false));
        for resolver in resolvers {
            let address = self.call(resolver.function, self.pointer, &[]);
            self.store(address, resolver.slot);
        }
        // Handlers run last in, first out: so by falling priority, after those that constructors add.
        for destructor in destructors {
            self.call_runtime(AT_EXIT, self.context.int_type(32), &[destructor]);
        }
        for constructor in constructors {
            self.call_constructor(constructor);
        }
        table::set(self.unit, function, &table::entries(self.unit));
        self.ret(None);
    }

    /// One in `.init_array` may take `argc`, `argv` and `envp`, and a call of another type is undefined.
    fn call_constructor(&self, constructor: Val<'ctx>) {
        let Some(function) = constructor.as_function() else {
            self.call(constructor, self.context.void_type(), &[]);
            return;
        };
        let ty = constructor.value_type();
        let zeros: Vec<_> = ty
            .params()
            .into_iter()
            .map(|parameter| parameter.zero())
            .collect();
        self.call(constructor, ty.result(), &zeros)
            .set_call_convention(function.get_call_conventions());
    }

    /// Removes a list such as `llvm.global_ctors`, takes the variables out of its `section`, and gives the
    /// functions of both by rising priority.
    fn take_list(&self, list: &CStr, section: &str) -> Vec<Val<'ctx>> {
        let mut functions = Vec::new();
        if let Some(list) = self
            .unit
            .find(list)
            .filter(|list| list.class() == Class::Variable)
        {
            let rows = list
                .operands()
                .flat_map(elements)
                .filter(|&row| !is_for_import(row));
            functions.extend(rows.filter_map(|row| match row.element(0)?.constness() {
                Constness::Int(priority) => Some((priority, row.element(1)?)),
                _ => None,
            }));
            // SAFETY: the list was looked up above, and only the functions in it are kept.
            unsafe { list.replace_and_delete(list.ty().poison()) };
        }
        for variable in self
            .unit
            .globals()
            .into_iter()
            .filter(|global| global.class() == Class::Variable)
        {
            let Some(suffix) = variable
                .section()
                .and_then(|own| own.strip_prefix(section).map(str::to_owned))
            else {
                continue;
            };
            let priority = suffix
                .trim_start_matches('.')
                .parse()
                .unwrap_or(DEFAULT_PRIORITY);
            let slots = variable
                .operands()
                .flat_map(|value| [value].into_iter().chain(elements(value)));
            functions.extend(slots.map(|slot| (priority, slot)));
            variable.set_section(c"");
        }
        functions.retain(|&(_, function)| function.ty() == self.pointer && !function.is_null());
        sort::by_key(&mut functions, |&(priority, _)| priority);
        functions
            .into_iter()
            .map(|(_, function)| function)
            .collect()
    }
}

/// Whether a row of a list is for a global that another module defines, and so must not run.
fn is_for_import(row: Val<'_>) -> bool {
    (row.element(2)).is_some_and(|key| key.is_global() && key.as_global().is_declaration())
}

/// Makes each constructor and destructor that is for no global be for `key`. Of several modules that define it,
/// only the one whose definition is used then runs them.
pub(crate) fn key_constructors<'ctx>(unit: Unit<'ctx>, key: impl Fn() -> Val<'ctx>) {
    let none = unit.context().pointer_type(0).zero();
    let keyed = |row: Val<'ctx>| match elements(row)[..] {
        [priority, function, own] if own == none => {
            row.ty().struct_of(&[priority, function, key()])
        }
        _ => row,
    };
    for list in LISTS.into_iter().filter_map(|(name, _)| unit.find(name)) {
        let rows: Vec<_> = list.operands().flat_map(elements).map(keyed).collect();
        if let Some(first) = rows.first() {
            list.as_global()
                .set_initializer(&first.ty().array_of(&rows));
        }
    }
}

/// What a constant aggregate holds, unless it is all zeros or plain data.
fn elements(constant: Val<'_>) -> Vec<Val<'_>> {
    match constant.class() {
        Class::Aggregate => constant.operands().collect(),
        _ => Vec::new(),
    }
}
