//! Which object the pointer that a function returns is derived from.

use ir_model::hash::{Map, Set};
use ir_model::opcode::Opcode;
use ir_model::{GlobalId, Id, Operand, Type, TypeId, Value};

use super::{Input, Pointers, Program, instructions};

/// The one object that a function's result points into, unless the result is null.
#[derive(Clone, Copy)]
pub enum Returned<'a> {
    /// That of the argument with this index.
    Argument(usize),
    /// That of this constant address.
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
    let mut callers = Map::<GlobalId, Vec<GlobalId>>::default();
    let mut waiting = Map::<GlobalId, usize>::default();
    let mut ready = Vec::new();
    for &caller in program.bodies.keys().filter(|&&id| gives_pointer(id)) {
        let callees = instructions(body(caller)).filter_map(|(_, code)| program.callee(code));
        for callee in callees.filter(|&id| gives_pointer(id)) {
            callers.entry(callee).or_default().push(caller);
            *waiting.entry(caller).or_default() += 1;
        }
        ready.extend((!waiting.contains_key(&caller)).then_some(caller));
    }

    let mut results = ReturnedObjects::default();
    while let Some(function) = ready.pop() {
        let pointers = Pointers::new(program, function, body(function).params.clone(), &results);
        results.extend(returned_object(&pointers).map(|object| (function, object)));
        for caller in callers.remove(&function).unwrap_or_default() {
            let count = waiting.entry(caller).or_default();
            *count -= 1;
            ready.extend((*count == 0).then_some(caller));
        }
    }
    results
}

/// Walks back from each `ret` to the pointers that have no incoming edge. All but null must be in one object.
fn returned_object<'a>(pointers: &Pointers<'a>) -> Option<Returned<'a>> {
    let mut inputs = vec![Vec::new(); pointers.nodes.len()];
    for edge in &pointers.edges {
        // A pointer that is read from a table does not point into it.
        inputs[edge.to].extend(pointers.table(edge.through).is_none().then_some(edge.from));
    }
    let mut pending = Vec::new();
    for (_, instruction) in pointers.instructions() {
        if let (Opcode::Ret, [result]) = (instruction.opcode, &instruction.operands[..]) {
            pointers.of(result).is_bounded().then_some(())?;
            pending.push(Input::of(result));
        }
    }
    let (mut first, mut seen) = (None, Set::default());
    while let Some(input) = pending.pop() {
        match input {
            Input::Node(node) if !seen.insert(node) => {}
            Input::Node(node) if !inputs[node].is_empty() => pending.extend(&inputs[node]),
            Input::Constant(constant) if matches!(constant.value, Value::Null) => {}
            root => {
                let object = pointers.of_input(root).object()?;
                (first.get_or_insert((root, object)).1 == object).then_some(())?;
            }
        }
    }
    match first?.0 {
        Input::Constant(address) => Some(Returned::Variable(address)),
        Input::Node(node) => (pointers.body.params.iter())
            .position(|param| param.index() == node)
            .map(Returned::Argument),
    }
}
