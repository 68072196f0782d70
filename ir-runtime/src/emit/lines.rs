//! Line tables that point a debugger at the IR's own source.

use inkwell::builder::Builder;
use inkwell::debug_info::{
    AsDIScope, DIFile, DIFlags, DIFlagsConstants, DISubprogram, DWARFEmissionKind, DWARFSourceLanguage,
    DebugInfoBuilder, debug_metadata_version,
};
use inkwell::module::{FlagBehavior, Module};
use ir_core::plan::{Line, Plan};

use crate::llvm::ir::{Ctx, Val};

const VERSION_FLAG: &str = "Debug Info Version";

/// The debug info of one module, which is completed when this is dropped.
pub(crate) struct Lines<'ctx> {
    context: Ctx<'ctx>,
    info: DebugInfoBuilder<'ctx>,
    files: Vec<DIFile<'ctx>>,
    function: Option<DISubprogram<'ctx>>,
}

impl<'ctx> Lines<'ctx> {
    pub(super) fn new(module: &Module<'ctx>, plan: &Plan) -> Self {
        // A debugger steps through any language's lines, and treats C's plainly.
        let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::Full);
        let main = plan.files.first().map_or("", String::as_str);
        let (info, _) =
            module.create_debug_info_builder(true, language, main, ".", "ir!", false, "", 0, "", kind, 0, false, false, "", "");
        let files = plan.files.iter().map(|file| info.create_file(file, ".")).collect();
        Self { context: Ctx::of(module.get_context()), info, files, function: None }
    }

    /// LLVM ignores debug info in a module that does not give its version.
    pub(super) fn add_version(module: &Module<'ctx>) {
        if module.get_flag(VERSION_FLAG).is_none() {
            let version = module.get_context().i32_type().const_int(debug_metadata_version().into(), false);
            module.add_basic_value_flag(VERSION_FLAG, FlagBehavior::Warning, version);
        }
    }

    pub(super) fn start_function(&mut self, function: Val<'ctx>, line: Line) {
        let (file, name) = (self.files[line.file as usize], function.name());
        let (name, flags) = (String::from_utf8_lossy(&name), DIFlags::ZERO);
        let ty = self.info.create_subroutine_type(file, None, &[], flags);
        let (scope, number) = (file.as_debug_info_scope(), line.number);
        let subprogram = self.info.create_function(scope, &name, None, file, number, ty, false, true, number, flags, false);
        if let Some(function) = function.as_function() {
            function.set_subprogram(subprogram);
        }
        self.function = Some(subprogram);
    }

    /// Gives this line to the instructions that are built next.
    pub(super) fn mark(&self, builder: &Builder<'ctx>, line: Line) {
        if let Some(function) = self.function {
            let scope = function.as_debug_info_scope();
            builder.set_current_debug_location(self.info.create_debug_location(self.context.inkwell(), line.number, 0, scope, None));
        }
    }
}
