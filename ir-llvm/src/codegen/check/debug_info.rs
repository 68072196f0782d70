//! Rules for debug info that LLVM's DWARF writer assumes and its verifier does not check.
//!
//! The C API cannot name a node's fields, and their positions differ between versions of LLVM. So this
//! reads the nodes as LLVM prints them, such as `!7 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !3)`.

use inkwell::module::Module;
use ir_model::hash::Map;

use super::Check;

/// Kinds or tags of nodes, each with a field that may not be `null`.
const REQUIRED: &[(&str, &str)] = &[
    ("DIGlobalVariable", "type"),
    ("DILocalVariable", "type"),
    ("DW_TAG_array_type", "baseType"),
    ("DW_TAG_inheritance", "baseType"),
    ("DW_TAG_ptr_to_member_type", "extraData"),
];

/// The fields that LLVM follows from node to node until one lacks them.
const CHAINS: [&str; 3] = ["baseType", "inlinedAt", "scope"];

const LOCAL_SCOPES: [&str; 3] = ["DILexicalBlock", "DILexicalBlockFile", "DISubprogram"];

struct Node<'a> {
    /// Empty for a plain list.
    kind: &'a str,
    /// The fields, or the items of a list.
    body: &'a str,
}

impl<'a> Node<'a> {
    fn parse(line: &'a str) -> Option<(&'a str, Self)> {
        let (id, rest) = line.strip_prefix('!').and(line.split_once(" = "))?;
        let rest = rest.trim_start_matches("distinct ").strip_prefix('!')?;
        let (kind, body) = rest.split_once(['(', '{'])?;
        let body = body.strip_suffix([')', '}'])?;
        Some((id, Self { kind, body }))
    }

    /// LLVM escapes each quote inside a string, so every other piece lies outside the strings.
    fn items(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let outside = self.body.split('"').step_by(2);
        outside.flat_map(|piece| piece.split(", "))
    }

    fn field(&self, name: &str) -> Option<&'a str> {
        (self.items())
            .find_map(|item| item.strip_prefix(name)?.strip_prefix(": "))
            .filter(|&value| value != "null")
    }

    fn is(&self, kind_or_tag: &str) -> bool {
        self.kind == kind_or_tag || self.field("tag") == Some(kind_or_tag)
    }
}

type Nodes<'a> = Map<&'a str, Node<'a>>;

pub(super) fn check(module: &Module<'_>) -> Check {
    if module.get_global_metadata_size("llvm.dbg.cu") == 0 {
        return Ok(());
    }
    let printed = module.print_to_string();
    let text = printed.to_string_lossy();
    let nodes: Nodes<'_> = text.lines().filter_map(Node::parse).collect();
    let malformed = |(id, problem): (&str, String)| {
        let Node { kind, body } = &nodes[id];
        format!("its debug info is malformed: `!{kind}({body})` {problem}")
    };
    (nodes.iter())
        .try_for_each(|(&id, node)| check_node(node, &nodes).map_err(|problem| (id, problem)))
        .and_then(|()| (CHAINS.iter()).try_for_each(|field| check_chains(field, &nodes)))
        .map_err(malformed)
}

fn check_node(node: &Node<'_>, nodes: &Nodes<'_>) -> Check {
    let needs = |field| match node.field(field) {
        Some(_) => Ok(()),
        None => Err(format!("needs a `{field}`")),
    };
    let target = |field| nodes.get(node.field(field)?);
    for (_, field) in REQUIRED.iter().filter(|(kind, _)| node.is(kind)) {
        needs(field)?;
    }
    if target("unit").is_some_and(|unit| unit.field("emissionKind") != Some("NoDebug")) {
        needs("type")?;
    }
    if node.is("DW_TAG_member") && node.body.contains("DIFlagStaticMember") {
        needs("baseType")?;
    }
    if node.field("file").is_some() && !target("file").is_some_and(|file| file.is("DIFile")) {
        return Err("needs a `!DIFile` as its `file`".into());
    }
    let is_local = |item| {
        let scope = nodes
            .get(item)
            .and_then(|import| nodes.get(import.field("scope")?));
        scope.is_some_and(|scope| LOCAL_SCOPES.contains(&scope.kind))
    };
    if target("imports").is_some_and(|list| list.items().any(is_local)) {
        return Err("has a function's import, which belongs in its `retainedNodes`".into());
    }
    let is_entry = |item| nodes.get(item).is_some_and(|it| it.kind.starts_with("DI"));
    match target("elements") {
        Some(list) if !list.body.is_empty() && !list.items().all(is_entry) => {
            Err("needs a node of debug info for each of its `elements`".into())
        }
        _ => Ok(()),
    }
}

/// Fails at a node from which following `field` leads back to it.
fn check_chains<'a>(field: &str, nodes: &Nodes<'a>) -> Result<(), (&'a str, String)> {
    // A type may point to itself, and LLVM does not follow a pointer to find a size.
    let next = |id: &&str| {
        let node = (nodes.get(id))
            .filter(|node| field != "baseType" || !node.is("DW_TAG_pointer_type"))?;
        node.field(field)
    };
    let mut first_reached_from = Map::default();
    for &start in nodes.keys() {
        for id in std::iter::successors(Some(start), next) {
            match first_reached_from.get(id) {
                Some(&from) if from == start => return Err((id, format!("is its own `{field}`"))),
                Some(_) => break,
                None => _ = first_reached_from.insert(id, start),
            }
        }
    }
    Ok(())
}
