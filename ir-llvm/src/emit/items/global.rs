//! Functions, variables, aliases and ifuncs.

use std::ffi::CStr;

use inkwell::module::Linkage as Link;
use inkwell::{DLLStorageClass, GlobalVisibility, ThreadLocalMode};
use ir_model::plan::Scope;
use ir_model::{
    DllStorage, Function, Global, GlobalId, GlobalKind, Id, Linkage, Name, Operand, Symbol,
    ThreadLocal, Type, UnnamedAddress, Value, Variable, Visibility,
};

use super::Items;
use super::intrinsic::older_name;
use crate::emit::failure::{Failure, Result, bail, c_string, invalid};
use crate::emit::splice::Spliced;
use crate::llvm::ir::{Ty, Val};

impl<'ctx> Items<'ctx> {
    /// Makes every global of a module, and the blocks of its functions.
    pub(crate) fn add_globals(&mut self) -> Result<()> {
        let tables = &self.plan.tables;
        let in_global = |id: GlobalId| {
            move |failure: Failure| failure.within(format_args!("`@{}`", tables.globals[id].name))
        };
        // LLVM prints attachments in the order in which it first met their kinds.
        for kind in &tables.attachment_kinds {
            self.context.metadata_kind(kind);
        }
        let mut order = tables.order.clone();
        order.retain(|&id| !self.omits_global(id));
        for &id in &order {
            self.line = self.plan.global_lines[id.index()];
            self.declare(id).map_err(in_global(id))?;
        }
        for scope in &self.plan.scopes {
            self.add_blocks(
                scope,
                self.global(scope.function.ok_or(Failure::Unreachable)?)?,
            );
        }
        for &id in &order {
            self.line = self.plan.global_lines[id.index()];
            self.complete(id).map_err(in_global(id))?;
        }
        self.line = self.plan.line;
        Ok(())
    }

    /// Declares a fragment's function if it is an intrinsic that LLVM knows, and gives whether it is.
    pub(crate) fn declare_if_intrinsic(&mut self, id: GlobalId) -> Result<bool> {
        let global = &self.plan.tables.globals[id];
        if !self.declares_intrinsic(global) {
            return Ok(false);
        }
        let ty = self.ty(global.ty)?;
        let function = self.declare_intrinsic(&global.name, ty)?;
        Ok(function
            .map(|function| self.bind_global(id, function))
            .is_some())
    }

    /// Adds a global with only its name and type, so that others can refer to it.
    pub(crate) fn declare(&mut self, id: GlobalId) -> Result<Val<'ctx>> {
        let Global {
            name,
            kind,
            ty,
            symbol,
            ..
        } = &self.plan.tables.globals[id];
        let (ty, space) = (self.ty(*ty)?, symbol.address_space);
        let name = c_string(self.symbol(name)?)?;
        let global = match kind {
            GlobalKind::Variable(_) => self.unit.add_variable(&name, ty, space),
            GlobalKind::Alias(_) => self.unit.add_alias(&name, ty, space),
            GlobalKind::IFunc(_) => self.unit.add_ifunc(&name, ty, space),
            _ if let Some(older) = older_name(&name, ty) => self
                .unit
                .find(&older)
                .unwrap_or_else(|| self.unit.add_function(&older, ty, Some(space))),
            _ if self.is_fragment => self.add_users_function(&name, ty, space)?,
            _ => self.unit.add_function(&name, ty, Some(space)),
        };
        self.bind_global(id, global);
        Ok(global)
    }

    /// Choosing a function's address space means changing the layout for a moment, which would leave the
    /// user's `Module` with a dangling pointer. So a fragment's function takes the layout's default.
    fn add_users_function(&self, name: &CStr, ty: Ty<'ctx>, space: u32) -> Result<Val<'ctx>> {
        let function = self.unit.add_function(name, ty, None);
        if space == 0 || function.ty() == self.context.pointer_type(space) {
            return Ok(function);
        }
        // SAFETY: it was added above, and nothing uses it.
        unsafe { function.delete() };
        Err(Failure::unsupported(
            "a fragment's function outside the layout's program address space",
        ))
    }

    /// Whether any global has been found or added. In a `define`, this is so once its header is built.
    pub(crate) fn is_declared(&self) -> bool {
        self.cache
            .as_ref()
            .is_some_and(|cache| !cache.globals.is_empty())
    }

    pub(crate) fn bind_global(&mut self, id: GlobalId, global: Val<'ctx>) {
        let count = self.plan.tables.globals.len();
        let globals = &mut self.cache().globals;
        globals.resize(count, None);
        globals[id.index()] = Some(global);
    }

    /// A global that has been declared, or else the one of that name in the user's module.
    pub(crate) fn global(&self, id: GlobalId) -> Result<Val<'ctx>> {
        if let Some(&Some(global)) = self
            .cache
            .as_ref()
            .and_then(|cache| cache.globals.get(id.index()))
        {
            return Ok(global);
        }
        let name = self.symbol(&self.plan.tables.globals[id].name)?;
        self.unit.find(&c_string(name)?).ok_or_else(|| {
            invalid!(
                "the module has no function or variable named `@{}`",
                String::from_utf8_lossy(name)
            )
        })
    }

    /// Gives a declared global its linkage, attributes, initialiser and metadata.
    pub(crate) fn complete(&mut self, id: GlobalId) -> Result<()> {
        let (global, value) = (&self.plan.tables.globals[id], self.global(id)?);
        self.set_symbol(value, &global.symbol)?;
        match &global.kind {
            GlobalKind::Function(function) => self.complete_function(value, global, function)?,
            GlobalKind::Variable(variable) => self.complete_variable(value, variable)?,
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                value.set_operand(0, self.constant(target)?)
            }
            GlobalKind::Undefined => {}
        }
        self.attach(value, &global.symbol.attachments)
    }

    fn complete_function(
        &mut self,
        value: Val<'ctx>,
        global: &'static Global,
        function: &'static Function,
    ) -> Result<()> {
        // An intrinsic has LLVM's attributes, whatever the text says.
        if !self.check_intrinsic_declaration(global)? {
            let positions = self.param_positions(global)?;
            self.add_attributes(value, &function.attributes, positions.into_iter())?;
        }
        value.set_function_convention(function.convention);
        if let Some(collector) = &function.collector {
            value.set_collector(&c_string(collector)?);
        }
        if let Some(prefix) = &function.prefix {
            value.set_prefix(self.constant(prefix)?);
        }
        if let Some(prologue) = &function.prologue {
            value.set_prologue(self.constant(prologue)?);
        }
        if let Some(personality) = &function.personality {
            value.set_personality(self.constant(personality)?);
        }
        Ok(())
    }

    /// The position in the text of each of a function's parameters.
    pub(crate) fn param_positions(&mut self, function: &Global) -> Result<Vec<usize>> {
        let mut positions = Vec::new();
        if let Type::Function { params, .. } = &self.plan.tables.types[function.ty] {
            self.each_type(params, |_, _, position| {
                positions.push(position);
                Ok(())
            })?;
        }
        Ok(positions)
    }

    fn complete_variable(&mut self, value: Val<'ctx>, variable: &'static Variable) -> Result<()> {
        let is_empty = |attribute: &ir_model::Attribute| match attribute.kind {
            ir_model::AttributeKind::Group(id) => self.plan.tables.groups[id]
                .attributes
                .iter()
                .all(Vec::is_empty),
            _ => false,
        };
        if !variable.attributes.iter().all(is_empty) {
            return Err(Failure::unsupported("an attribute on a variable"));
        }
        let global = value.as_global();
        global.set_constant(variable.constant);
        global.set_externally_initialized(variable.externally_initialized);
        if let Some(initializer) = &variable.initializer {
            global.set_initializer(&self.constant(initializer)?);
        }
        Ok(())
    }

    /// The written or spliced linkage for a global.
    pub(crate) fn linkage(&self, value: Val<'ctx>, symbol: &Symbol) -> Result<Link> {
        Ok(match symbol.spliced_linkage {
            Some(id) if let &Spliced::Linkage(linkage) = self.splice(id)? => match linkage {
                // LLVM's C API ignores these.
                Link::DLLImport | Link::DLLExport | Link::Ghost | Link::LinkOnceODRAutoHide => {
                    return Err(self.splice_error(id, "is a linkage that LLVM no longer has"));
                }
                Link::Common | Link::Appending if value.is_function() => {
                    return Err(self.splice_error(id, "is a linkage that only a variable can have"));
                }
                _ => linkage,
            },
            _ => linkage(symbol.linkage),
        })
    }

    fn set_symbol(&self, value: Val<'ctx>, symbol: &Symbol) -> Result<()> {
        let global = value.as_global();
        if symbol.dso_local {
            // The C API cannot set this bit, but a local linkage implies it and nothing clears it.
            global.set_linkage(Link::Internal);
        }
        global.set_linkage(self.linkage(value, symbol)?);
        global.set_visibility(match symbol.visibility {
            Visibility::Default => GlobalVisibility::Default,
            Visibility::Hidden => GlobalVisibility::Hidden,
            Visibility::Protected => GlobalVisibility::Protected,
        });
        global.set_dll_storage_class(match symbol.dll_storage {
            DllStorage::Default => DLLStorageClass::Default,
            DllStorage::Import => DLLStorageClass::Import,
            DllStorage::Export => DLLStorageClass::Export,
        });
        if let Some(model) = symbol.thread_local {
            global.set_thread_local_mode(Some(match model {
                ThreadLocal::GeneralDynamic => ThreadLocalMode::GeneralDynamicTLSModel,
                ThreadLocal::LocalDynamic => ThreadLocalMode::LocalDynamicTLSModel,
                ThreadLocal::InitialExec => ThreadLocalMode::InitialExecTLSModel,
                ThreadLocal::LocalExec => ThreadLocalMode::LocalExecTLSModel,
            }));
        }
        if let Some(unnamed) = symbol.unnamed_address {
            global.set_unnamed_address(match unnamed {
                UnnamedAddress::Global => inkwell::values::UnnamedAddress::Global,
                UnnamedAddress::Local => inkwell::values::UnnamedAddress::Local,
            });
        }
        if let Some(section) = &symbol.section {
            // LLVM's parser would take the spaces out of this name.
            if section.starts_with(b"__DATA, __objc_catlist") {
                return Err(Failure::unsupported("this section of old Objective-C"));
            }
            value.set_section(&c_string(section)?);
        }
        if let Some(comdat) = symbol.comdat.map(|id| &self.plan.tables.comdats[id]) {
            self.unit.set_comdat(
                value,
                &c_string(&comdat.name)?,
                comdat.selection.unwrap_or(ir_model::Selection::Any),
            );
        }
        if let Some(bytes) = symbol.align {
            value.set_alignment(self.alignment(ir_model::Count::Known(bytes))?);
        }
        Ok(())
    }

    /// Gives a function the blocks of its body, still empty and unnamed.
    pub(crate) fn add_blocks(&self, scope: &Scope, function: Val<'ctx>) {
        for _ in &scope.labels {
            self.context.append_block(function);
        }
    }

    /// `blockaddress(#f, #block)`. The block may be in any function of the module.
    pub(super) fn spliced_block_address(&mut self, parts: &'static [Operand]) -> Result<Val<'ctx>> {
        let function = self.constant(&parts[0])?;
        let Value::Splice(id) = parts[1].value else {
            unreachable!("the parser takes only a spliced block")
        };
        match *self.splice(id)? {
            Spliced::Value(block) if block.function() == Some(function) => {
                if function.entry_block() == Some(block) {
                    return Err(self.splice_error(id, "is the entry block, which has no address"));
                }
                Ok(function.block_address(block))
            }
            _ => Err(self.splice_error(id, "is not a block of this `blockaddress`'s function")),
        }
    }

    pub(super) fn block_address(
        &mut self,
        function: GlobalId,
        label: &'static Name,
    ) -> Result<Val<'ctx>> {
        if self.cache().blocks.is_empty() {
            for scope in &self.plan.scopes {
                let Some(id) = scope.function else { continue };
                let blocks = self.global(id)?.blocks();
                let names = scope
                    .labels
                    .iter()
                    .map(|&label| (id, &scope.locals[label].name));
                self.cache().blocks.extend(names.zip(blocks));
            }
        }
        match self.cache().blocks.get(&(function, label)) {
            Some(&block) => Ok(self.global(function)?.block_address(block)),
            None => bail!("`blockaddress` needs `%{label}` to be defined in the same `ir!`"),
        }
    }
}

fn linkage(linkage: Linkage) -> Link {
    match linkage {
        Linkage::External => Link::External,
        Linkage::Private => Link::Private,
        Linkage::Internal => Link::Internal,
        Linkage::AvailableExternally => Link::AvailableExternally,
        Linkage::LinkOnce => Link::LinkOnceAny,
        Linkage::LinkOnceOdr => Link::LinkOnceODR,
        Linkage::Weak => Link::WeakAny,
        Linkage::WeakOdr => Link::WeakODR,
        Linkage::Common => Link::Common,
        Linkage::Appending => Link::Appending,
        Linkage::ExternWeak => Link::ExternalWeak,
    }
}
