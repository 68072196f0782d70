//! Which object the pointer that a function returns stems from.

use ir_model::hash::{Map, Set};
use ir_model::opcode::Opcode;
use ir_model::{Body, GlobalId, Id, Operand, Type, TypeId, Value};

use super::origin::{Results, Source, Stem};
use super::pointers::Pointers;
use super::program::Program;

/// Looks at callees before their callers. A function that recurs is left out, as are those that call it.
pub(super) fn results<'a>(program: &'a Program<'a>) -> Results<'a> {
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
        let code = (body(caller).blocks.iter()).flat_map(|block| &block.instructions);
        let callees = code.filter_map(|instruction| program.callee(instruction));
        for callee in callees.filter(|&id| gives_pointer(id)) {
            callers.entry(callee).or_default().push(caller);
            *waiting.entry(caller).or_default() += 1;
        }
        ready.extend((!waiting.contains_key(&caller)).then_some(caller));
    }

    let mut results = Results::default();
    while let Some(function) = ready.pop() {
        let stem = stem(program, body(function), &results);
        results.extend(stem.map(|stem| (function, stem)));
        for caller in callers.remove(&function).unwrap_or_default() {
            let count = waiting.entry(caller).or_default();
            *count -= 1;
            ready.extend((*count == 0).then_some(caller));
        }
    }
    results
}

/// The one parameter or variable that all the results other than null stem from.
fn stem<'a>(program: &'a Program<'a>, body: &'a Body, results: &Results<'a>) -> Option<Stem<'a>> {
    let pointers = Pointers::new(program, body, body.params.clone(), results);
    let mut roots = roots(&pointers)?;
    roots.retain(|root| {
        !matches!(
            root,
            Source::Constant(Operand {
                value: Value::Null,
                ..
            })
        )
    });
    let object = |&root| pointers.of_source(root).object();
    let first = roots.first()?;
    if object(first).is_none() || roots.iter().any(|root| object(root) != object(first)) {
        return None;
    }
    match *first {
        Source::Constant(address) => Some(Stem::Variable(address)),
        Source::Node(node) => (body.params.iter())
            .position(|param| param.index() == node)
            .map(Stem::Param),
    }
}

/// The pointers that flow into a `ret` and have nothing flow into them; none if a result has no bounds.
fn roots<'a>(pointers: &Pointers<'a>) -> Option<Vec<Source<'a>>> {
    let mut sources = vec![Vec::new(); pointers.nodes()];
    for link in &pointers.links {
        sources[link.to].push(link.from);
    }
    let mut pending = Vec::new();
    for (_, instruction) in pointers.instructions() {
        if let (Opcode::Ret, [result]) = (instruction.opcode, &instruction.operands[..]) {
            pointers.of(result).is_bounded().then_some(())?;
            pending.push(Source::of(result));
        }
    }
    let (mut roots, mut seen) = (Vec::new(), Set::default());
    while let Some(source) = pending.pop() {
        match source {
            Source::Node(node) if !seen.insert(node) => {}
            Source::Node(node) if !sources[node].is_empty() => pending.extend(&sources[node]),
            root => roots.push(root),
        }
    }
    Some(roots)
}
