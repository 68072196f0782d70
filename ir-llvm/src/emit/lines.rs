//! Line tables that point a debugger at the IR's own source.

use inkwell::builder::Builder;
use inkwell::debug_info::{
    AsDIScope, DIFile, DIFlags, DIFlagsConstants, DISubprogram, DWARFEmissionKind,
    DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version,
};
use inkwell::module::{FlagBehavior, Module};
use ir_model::plan::{Line, Plan};

use crate::llvm::ir::{Ctx, Val};

const VERSION_FLAG: &str = "Debug Info Version";

/// The debug info of one module, which is completed when this is dropped.
pub(crate) struct LineTables<'ctx> {
    context: Ctx<'ctx>,
    info: DebugInfoBuilder<'ctx>,
    files: Vec<DIFile<'ctx>>,
    function: Option<DISubprogram<'ctx>>,
}

impl<'ctx> LineTables<'ctx> {
    pub(super) fn new(module: &Module<'ctx>, plan: &Plan) -> Self {
        let folder = |index: usize| plan.folders.get(index).map_or("", String::as_str);
        let main = plan.files.first().map_or("", String::as_str);
        let info = compile_unit(module, main, folder(0));
        let files = (plan.files.iter().enumerate())
            .map(|(index, file)| info.create_file(file, folder(index)))
            .collect();
        Self {
            context: Ctx::of(module.get_context()),
            info,
            files,
            function: None,
        }
    }

    /// LLVM ignores debug info in a module that does not give its version.
    pub(super) fn add_version(module: &Module<'ctx>) {
        if module.get_flag(VERSION_FLAG).is_none() {
            let i32 = module.get_context().i32_type();
            let version = i32.const_int(debug_metadata_version().into(), false);
            module.add_basic_value_flag(VERSION_FLAG, FlagBehavior::Warning, version);
        }
    }

    pub(super) fn start_function(&mut self, function: Val<'ctx>, line: Line) {
        let subprogram = self.subprogram(&function.name_text(), line);
        if let Some(function) = function.as_function() {
            function.set_subprogram(subprogram);
        }
        self.function = Some(subprogram);
    }

    /// Gives this line to the instructions that are built next.
    pub(super) fn mark(&self, builder: &Builder<'ctx>, line: Line) {
        if let Some(function) = self.function {
            let (context, scope) = (self.context.inkwell(), function.as_debug_info_scope());
            let location = (self.info).create_debug_location(context, line.number, 0, scope, None);
            builder.set_current_debug_location(location);
        }
    }

    #[rustfmt::skip]
    fn subprogram(&self, name: &str, line: Line) -> DISubprogram<'ctx> {
        let (file, flags) = (self.files[line.file as usize], DIFlags::ZERO);
        let ty = self.info.create_subroutine_type(file, None, &[], flags);
        let (is_local, is_definition, is_optimised) = (false, true, false);
        self.info.create_function(
            file.as_debug_info_scope(), name, None, file, line.number, ty,
            is_local, is_definition, line.number, flags, is_optimised,
        )
    }
}

/// The language is given as C, which every debugger steps through with no special handling.
#[rustfmt::skip]
fn compile_unit<'ctx>(module: &Module<'ctx>, file: &str, folder: &str) -> DebugInfoBuilder<'ctx> {
    let (info, _) = module.create_debug_info_builder(
        true, DWARFSourceLanguage::C, file, folder, "ir!", false, "", 0, "",
        DWARFEmissionKind::Full, 0, false, false, "", "",
    );
    info
}
