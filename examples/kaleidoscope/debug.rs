//! Debug info, with which gdb shows a function's lines and variables.

use std::path::Path;

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::ContextRef;
use ir_runtime::inkwell::debug_info::*;
use ir_runtime::inkwell::module::{FlagBehavior, Module};
use ir_runtime::inkwell::values::{FunctionValue, PointerValue};
use ir_runtime::ir;

use crate::ast::Name;
use crate::error::{Place, Result};

const DW_ATE_FLOAT: u32 = 4;

/// The debug info of a module's one function. Dropping it completes that.
pub struct DebugInfo<'ctx> {
    context: ContextRef<'ctx>,
    info: DebugInfoBuilder<'ctx>,
    file: DIFile<'ctx>,
    double: DIType<'ctx>,
    /// The function's scope, and then the scope that each variable is in.
    scopes: Vec<DIScope<'ctx>>,
    place: Place,
}

impl<'ctx> DebugInfo<'ctx> {
    #[rustfmt::skip]
    pub fn new(module: &Module<'ctx>, function: FunctionValue<'ctx>, name: &Name, path: &Path) -> Self {
        let context = module.get_context();
        let version = context.i32_type().const_int(debug_metadata_version().into(), false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let (info, unit) = module.create_debug_info_builder(
            true, DWARFSourceLanguage::C, &path.to_string_lossy(), ".", "kaleidoscope", false, "", 0, "",
            DWARFEmissionKind::Full, 0, false, false, "", "",
        );
        let (file, line, flags) = (unit.get_file(), name.place.line as u32, DIFlags::ZERO);
        let double = info.create_basic_type("double", 64, DW_ATE_FLOAT, flags).expect("it has a name").as_type();
        let params = vec![double; function.count_params() as usize];
        let ty = info.create_subroutine_type(file, Some(double), &params, flags);
        let subprogram = info.create_function(
            file.as_debug_info_scope(), &name.text, None, file, line, ty, false, true, line, flags, false,
        );
        function.set_subprogram(subprogram);
        let scopes = vec![subprogram.as_debug_info_scope()];
        Self { context, info, file, double, scopes, place: name.place }
    }

    /// Sets the source location of the next instructions, which have this many variables in scope.
    pub fn locate(
        &mut self,
        builder: &Builder<'ctx>,
        variables: usize,
        place: Place,
    ) -> DILocation<'ctx> {
        self.place = place;
        let (line, column, scope) = (
            place.line as u32,
            place.column as u32,
            self.scopes[variables],
        );
        let location = (self.info).create_debug_location(self.context, line, column, scope, None);
        builder.set_current_debug_location(location);
        location
    }

    /// Describes the variable that comes into scope after `outer` others. The first are the parameters.
    #[rustfmt::skip]
    pub fn declare(&mut self, builder: &Builder<'ctx>, outer: usize, name: &str, slot: PointerValue<'ctx>) -> Result<()> {
        let (info, file, double, flags) = (&self.info, self.file, self.double, DIFlags::ZERO);
        let (line, column) = (self.place.line as u32, self.place.column as u32);
        let function = builder.get_insert_block().and_then(|block| block.get_parent());
        let mut scope = self.scopes[outer];
        let variable = if function.is_some_and(|function| outer < function.count_params() as usize) {
            info.create_parameter_variable(scope, name, outer as u32 + 1, file, line, double, true, flags)
        } else {
            scope = info.create_lexical_block(scope, file, line, column).as_debug_info_scope();
            info.create_auto_variable(scope, name, file, line, double, true, flags, 0)
        };
        let expression = info.create_expression(Vec::new());
        self.scopes.truncate(outer + 1);
        self.scopes.push(scope);
        let location = self.locate(builder, outer + 1, self.place);
        Ok(ir!(builder => #dbg_declare(ptr #slot, #variable, #expression, #location))?)
    }
}
