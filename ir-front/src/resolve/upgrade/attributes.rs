//! The attributes of functions and calls.

use ir_model::{Attribute, AttributeKind, Detail, GlobalKind, Module};

use crate::parse::MEMORY_ACCESSES;

// Indices into `MEMORY_ACCESSES`.
const READ: u8 = 1;
const WRITE: u8 = 2;
const BOTH: u8 = READ | WRITE;

pub(super) fn upgrade(module: &mut Module) {
    let tables = &mut module.tables;
    let mut alignments = tables.groups.map(|_| None);
    for (group, alignment) in tables.groups.values_mut().zip(alignments.values_mut()) {
        if let Some(attributes) = &mut group.attributes {
            upgrade_list(attributes);
            *alignment = take_alignment(attributes);
        }
    }
    let group_alignment = |attribute: &Attribute| match attribute.kind {
        AttributeKind::Group(id) => alignments[id].clone(),
        _ => None,
    };
    for global in tables.globals.values_mut() {
        if let GlobalKind::Function(function) = &mut global.kind {
            let attributes = &mut function.attributes.function;
            upgrade_list(attributes);
            let own = take_alignment(attributes);
            let last = attributes.iter().rev().find_map(group_alignment).or(own);
            if let Some(AttributeKind::Int(_, align)) = last.map(|it| it.kind) {
                global.symbol.align = Some(align);
            }
        }
    }
    for body in &mut module.bodies {
        body.for_each_instruction(&mut |instruction| {
            if let Detail::Call(call) = &mut instruction.head.detail {
                // A call has no alignment to move it to, so it keeps the attribute for the checker to refuse.
                let attributes = &mut call.attributes.function;
                attributes.extend(attributes.iter().find_map(group_alignment));
                upgrade_list(attributes);
            }
        });
    }
}

/// `align` among a function's attributes is the alignment of its code.
fn take_alignment(attributes: &mut Vec<Attribute>) -> Option<Attribute> {
    attributes.extract_if(.., |it| it.name() == "align").last()
}

/// Turns `readonly`, `argmemonly` and the like into one `memory`. Also moves groups to the end, as their
/// attributes override the others.
fn upgrade_list(attributes: &mut Vec<Attribute>) {
    let mut merged = None;
    attributes.retain(|attribute| {
        let Some(effects) = old_effects(&attribute.kind) else {
            return true;
        };
        let (all, _) = merged.get_or_insert((effects, attribute.span));
        *all = std::array::from_fn(|location| all[location] & effects[location]);
        false
    });
    if let Some((effects, span)) = merged {
        attributes.retain(|it| it.name() != "memory");
        attributes.push(Attribute {
            kind: AttributeKind::Spelled(spell(effects)),
            span,
        });
    }
    let is_group = |attribute: &mut Attribute| matches!(attribute.kind, AttributeKind::Group(_));
    let groups: Vec<_> = attributes.extract_if(.., is_group).collect();
    attributes.extend(groups);
}

/// What an old attribute allows on arguments' memory, on inaccessible memory and on the rest.
fn old_effects(kind: &AttributeKind) -> Option<[u8; 3]> {
    let AttributeKind::Flag(name) = kind else {
        return None;
    };
    Some(match name.as_str() {
        "readnone" => [0; 3],
        "readonly" => [READ; 3],
        "writeonly" => [WRITE; 3],
        "argmemonly" => [BOTH, 0, 0],
        "inaccessiblememonly" => [0, BOTH, 0],
        "inaccessiblemem_or_argmemonly" => [BOTH, BOTH, 0],
        _ => return None,
    })
}

fn spell([arguments, inaccessible, rest]: [u8; 3]) -> String {
    let access = |bits: u8| MEMORY_ACCESSES[usize::from(bits)];
    let default = (rest != 0 || arguments | inaccessible == 0).then(|| access(rest).to_owned());
    let located = [("argmem", arguments), ("inaccessiblemem", inaccessible)]
        .into_iter()
        .filter(|(_, bits)| *bits != rest);
    let parts: Vec<_> = default
        .into_iter()
        .chain(located.map(|(name, bits)| format!("{name}: {}", access(bits))))
        .collect();
    format!("memory({})", parts.join(", "))
}
