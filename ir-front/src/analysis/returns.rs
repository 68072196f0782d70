//! Which object the pointer that a function returns is derived from.

use ir_model::hash::{Map, Set};
use ir_model::opcode::Opcode;
use ir_model::{GlobalId, Id, Operand, Type, TypeId, Value};

use super::{PointerAnalysis, Program, ValueRef, instructions};

/// The one object that a function's result points into, unless the result is null.
#[derive(Clone, Copy)]
pub enum Returned<'a> {
    /// The object that the argument with this index points into.
    Argument(usize),
    /// The variable that this constant points into.
    Variable(&'a Operand),
}

pub type ReturnedObjects<'a> = Map<GlobalId, Returned<'a>>;

/// Visits callees before their callers. A recursive function is left out, as are those that call it.
pub fn returned_objects<'a>(program: &'a Program<'a>) -> ReturnedObjects<'a> {
    let gives_pointer = |id: GlobalId| {
        let ty = &program.tables.types[program.tables.globals[id].ty];
        program.is_checked()
            && program.bodies.contains_key(&id)
            && matches!(ty, Type::Function { result, .. } if *result == TypeId::PTR)
    };
    let body = |id| &program.module.bodies[program.bodies[&id]];
    let globals = &program.tables.globals;
    // `waiting` counts each function's calls whose callee has not been visited yet.
    let (mut callers, mut waiting) = (globals.map(|_| Vec::new()), globals.map(|_| 0_usize));
    let mut ready = Vec::new();
    for &caller in program.bodies.keys().filter(|&&id| gives_pointer(id)) {
        let callees = instructions(body(caller)).filter_map(|(_, code)| program.callee(code));
        for callee in callees.filter(|&id| gives_pointer(id)) {
            callers[callee].push(caller);
            waiting[caller] += 1;
        }
        ready.extend((waiting[caller] == 0).then_some(caller));
    }

    let mut results = ReturnedObjects::default();
    while let Some(function) = ready.pop() {
        let pointers =
            PointerAnalysis::new(program, function, body(function).params.clone(), &results);
        results.extend(returned_object(&pointers).map(|object| (function, object)));
        for &caller in &callers[function] {
            waiting[caller] -= 1;
            ready.extend((waiting[caller] == 0).then_some(caller));
        }
    }
    results
}

/// Walks back from each `ret` to the pointers that have no incoming edge. All but null must be in one object.
fn returned_object<'a>(pointers: &PointerAnalysis<'a>) -> Option<Returned<'a>> {
    let mut inputs = vec![Vec::new(); pointers.nodes.len()];
    for edge in &pointers.edges {
        // A pointer that is read from a table does not point into it.
        inputs[edge.to].extend(pointers.table(edge.through).is_none().then_some(edge.from));
    }
    let mut pending = Vec::new();
    for (_, instruction) in pointers.instructions() {
        if let (Opcode::Ret, [result]) = (instruction.opcode, &instruction.operands[..]) {
            pointers.of(result).is_bounded().then_some(())?;
            pending.push(ValueRef::of(result));
        }
    }
    let (mut first, mut seen) = (None, Set::default());
    while let Some(input) = pending.pop() {
        match input {
            ValueRef::Node(node) if !seen.insert(node) => {}
            ValueRef::Node(node) if !inputs[node].is_empty() => pending.extend(&inputs[node]),
            ValueRef::Constant(constant) if matches!(constant.value, Value::Null) => {}
            root => {
                let object = pointers.of_input(root).object()?;
                (first.get_or_insert((root, object)).1 == object).then_some(())?;
            }
        }
    }
    match first?.0 {
        ValueRef::Constant(address) => Some(Returned::Variable(address)),
        ValueRef::Node(node) => (pointers.body.params.iter())
            .position(|param| param.index() == node)
            .map(Returned::Argument),
    }
}
