//! Turns a checked module into its plan.

use ir_model::opcode::{Form, Opcode};
use ir_model::plan::{Line, Plan, Scope, Site, Step, is_plain};
use ir_model::{Block, Body, Id, Instruction, Local, LocalId, Operand, Span, Table, Types, Value};

use crate::check::Checked;
use crate::source::Sources;

/// The plan of a module, with all its steps.
pub fn plan(module: Checked, sources: &Sources) -> Plan {
    let module = module.into_module();
    let globals = module.tables.globals.iter();
    let mut plan = Plan {
        global_lines: globals
            .map(|(_, global)| line_of(global.span, sources))
            .collect(),
        tables: module.tables,
        files: sources
            .iter()
            .map(|(_, source)| source.file.clone())
            .collect(),
        splices: module
            .splices
            .map(|splice| String::from_utf8_lossy(sources.text(splice.span)).into_owned()),
        line: Line {
            file: 0,
            number: sources.iter().next().map_or(0, |(_, source)| source.line),
        },
        ..Plan::default()
    };
    for body in module.bodies {
        add_body(&mut plan, body, sources);
    }
    plan
}

fn add_body(plan: &mut Plan, body: Body, sources: &Sources) {
    let ends = |block: &Block| {
        block
            .instructions
            .last()
            .is_some_and(|last| last.opcode.is_terminator())
    };
    let labels = body.blocks.iter().map(|block| block.label).collect();
    let open = !body.blocks.last().is_some_and(ends);
    let start = match body.function {
        Some(function) => plan.tables.globals[function].span,
        None => body.locals[body.blocks[0].label].span,
    };

    plan.steps.push(Step::Body(plan.scopes.len() as u32));
    for (index, block) in body.blocks.into_iter().enumerate() {
        if index > 0 {
            plan.steps.push(Step::Block(block.label));
        }
        for instruction in block.instructions {
            let (opcode, is_fully_checked) = (
                instruction.opcode,
                is_fully_checked(&plan.tables.types, &instruction),
            );
            let operands = instruction
                .operands
                .into_iter()
                .map(|operand| refer_to(plan, operand, &body.locals));
            let operands = operands.collect();
            plan.steps.push(Step::Instruction {
                opcode,
                site: plan.sites.len() as u32,
                operands,
            });
            plan.sites.push(Site {
                head: instruction.head,
                is_fully_checked,
                line: line_of(instruction.span, sources),
            });
        }
    }

    let Body {
        function,
        locals,
        params,
        ..
    } = body;
    plan.scopes.push(Scope {
        function,
        locals,
        params,
        labels,
        open,
        line: line_of(start, sources),
    });
}

/// Encodes an operand for a step. A local that is used with its own plain type is just its index, since the
/// emitter checks that type at the definition. Any other operand is stored in the plan.
fn refer_to(plan: &mut Plan, operand: Operand, locals: &Table<LocalId, Local>) -> i32 {
    match operand.value {
        Value::Local(local)
            if locals[local].ty == operand.ty && is_plain(&plan.tables.types, operand.ty) =>
        {
            local.index() as i32
        }
        _ => {
            plan.operands.push(operand);
            !(plan.operands.len() as i32 - 1)
        }
    }
}

/// Whether the checker's verdict is final: the type rule reads only types, and all of them are plain.
fn is_fully_checked(types: &Types, instruction: &Instruction) -> bool {
    let (head, operands) = (&instruction.head, &instruction.operands);
    let needs_types_alone = match (instruction.opcode.form(), instruction.opcode) {
        (_, Opcode::SplicedBinary | Opcode::SplicedCast | Opcode::Resume) => false,
        (Form::Cast, _) => operands[0].ty != head.ty,
        (Form::Unary | Form::Binary | Form::Compare, _) => true,
        (_, opcode) => matches!(
            opcode,
            Opcode::Br | Opcode::Select | Opcode::Load | Opcode::Store | Opcode::GetElementPtr
        ),
    };
    needs_types_alone
        && is_plain(types, head.ty)
        && operands.iter().all(|operand| is_plain(types, operand.ty))
}

fn line_of(span: Span, sources: &Sources) -> Line {
    let position = sources.locate(span);
    Line {
        file: position.source as u32,
        number: position.line,
    }
}
